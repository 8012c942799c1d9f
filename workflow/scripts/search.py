"""Search one share of a slow model's folds."""

import logging
from pathlib import Path

import joblib

from foldwise.fitting.fit import search_folds
from foldwise.fitting.task import Task
from foldwise.splitting.split import Split
from foldwise.steps.job import Job, job_name
from foldwise.store.files import replacing
from foldwise.store.receipts import void


def run(job: Job, destination: Path, crash: str = "") -> None:
    """The shard's name reads like 2-of-5. A failed search leaves None, so the study goes on."""
    void(job.folder, job_name("fit", job.item))
    part, parts = map(int, destination.stem.split("-of-"))
    task = Task(job.study, job.item, Split.load(job.folder), job.threads, job.say)
    try:
        shard = None if crash else search_folds(task, part - 1, parts)
    except (OSError, MemoryError):
        raise  # no property of the model, and a retry asks for more
    except Exception:
        logging.exception("%s failed", job.item)
        shard = None
    with replacing(destination) as path:
        joblib.dump(shard, path)
