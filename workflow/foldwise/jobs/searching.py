"""Fit a model in one job, or from a search that was spread over several."""

from collections.abc import Iterable
from pathlib import Path
from pickle import PicklingError

import joblib

from foldwise.jobs.context import Job, log
from foldwise.data.split import Split
from foldwise.fitting.fit import fit_model, search_folds
from foldwise.fitting.record import Record
from foldwise.fitting.saved import failed_pipeline, save_pipeline
from foldwise.fitting.task import Task
from foldwise.study.files import replacing


def _task(run: Job, model: str) -> Task:
    return Task(run.study, model, Split.load(run.folder), run.threads, f"{run.places.name}/{model}")


def search_shard(run: Job, model: str, share: str, destination: Path) -> None:
    """`share` reads like 2-of-5. A search that fails leaves None, so that the study goes on."""
    part, parts = map(int, share.split("-of-"))
    task = _task(run, model)
    try:
        shard = search_folds(task, part - 1, parts)
    except (OSError, MemoryError):
        raise  # no property of the model, and a retry asks for more
    except Exception:
        log.exception("%s failed", model)
        shard = None
    with replacing(destination) as path:
        joblib.dump(shard, path)


def fit_and_save(run: Job, model: str, shard_files: Iterable[str]) -> None:
    shards = [joblib.load(path) for path in shard_files]
    # After a failed shard, search again here: the failure is then recorded as in a single job.
    record, pipeline = fit_model(_task(run, model), shards if all(shards) else ())
    try:
        save_pipeline(pipeline, run.folder, model)
    except (PicklingError, TypeError):  # a user's estimator may hold a lambda or a lock
        log.exception("%s cannot be saved", model)
        record = Record(model, record.family, "it cannot be saved with pickle; its log says why.")
        save_pipeline(failed_pipeline(record.failure), run.folder, model)
    record.save(run.folder)
