"""Search one model, refit its best candidate, and trace its curves."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from pickle import PicklingError

import joblib

from foldwise.fitting.failed import failed_pipeline
from foldwise.fitting.fit import fit_model
from foldwise.fitting.record import Record
from foldwise.fitting.task import Task
from foldwise.splitting.split import Split
from foldwise.steps.job import Job
from foldwise.store.files import replacing
from foldwise.store.pipelines import estimator_path, save_pipeline


def run(job: Job, shard_files: Iterable[str] = (), crash: str = "") -> list[Path]:
    """After a `crash` of this job, it runs again only to record that."""
    model, folder = job.item, job.folder
    task = Task(job.study, model, Split.load(folder), job.threads, job.say)
    shards = [joblib.load(path) for path in shard_files]
    if crash:
        record, pipeline = Record(model, task.settings.family, crash), failed_pipeline(crash)
    else:  # after a failed shard it searches again, to record the failure as a single job does
        record, pipeline = fit_model(task, shards if all(shards) else ())
    try:
        save_pipeline(pipeline, folder, model)
    except (PicklingError, TypeError):  # a user's estimator may hold a lock or a connection
        logging.exception("%s cannot be saved", model)
        record = Record(model, record.family, "it cannot be saved with pickle; its log says why.")
        save_pipeline(failed_pipeline(record.failure), folder, model)
    replace(record, made_from=f"{job.fingerprint} {task.split.sha256}").save(folder)
    if not task.settings.is_object:
        return []
    with replacing(estimator_path(folder, model)) as path:
        path.write_bytes(task.settings.pickled)
    return [estimator_path(folder, model)]
