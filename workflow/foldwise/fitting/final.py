"""The model that predicts, where that is fitted on the test rows too."""

import json
from pathlib import Path

from sklearn.pipeline import Pipeline

from foldwise.config.estimators import importing_from
from foldwise.config.settings import Study
from foldwise.fitting.blending import assemble_blend
from foldwise.fitting.failed import failed_pipeline
from foldwise.fitting.record import Record
from foldwise.fitting.task import Task
from foldwise.search.threads import keep_libraries_serial
from foldwise.splitting.split import Split
from foldwise.store.pipelines import FINAL_MODEL, estimator_path, module_folders
from foldwise.store.study import StoredStudy


def fit_again(study: Study, name: str, split: Split, folder: Path, threads: int) -> Pipeline:
    """A stored model's best candidate, on the training rows of this split."""
    record, model = Record.load(folder, name), study.models[name]
    if record.failure:
        return failed_pipeline(record.failure)
    if record.family == "blend":
        return assemble_blend(
            record, split, study, lambda member: fit_again(study, member, split, folder, threads)
        )
    if model.is_object and not model.pickled:
        model.attach(estimator_path(folder, name).read_bytes())
    keep_libraries_serial()
    with importing_from(*module_folders(folder)):
        return Task(study, name, split, threads).fit(json.loads(record.params[record.best]))


def fit_on_all_rows(study: Study, name: str, folder: Path, threads: int) -> Pipeline:
    split = Split.load(folder)
    return fit_again(study, name, split.with_test_rows(len(split.test)), folder, threads)


def pipeline_to_use(stored: StoredStudy, name: str, threads: int) -> Pipeline:
    """Only one model's fit on all rows is kept. Any other is made when it is asked for."""
    if not stored.study.predicts_from_all_rows:
        return stored.pipeline(name)
    if name == stored.model_named(None) and (stored.folder / FINAL_MODEL).exists():
        return stored.pipeline(name, final=True)
    stored.require_loadable(name)
    stored.require_own_rows()
    return fit_on_all_rows(stored.study, name, stored.folder, threads)
