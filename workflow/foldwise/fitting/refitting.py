"""Save a stored study's models anew, for a later foldwise or other library versions."""

import json
from dataclasses import replace

from foldwise.config.estimators import importing_from
from foldwise.fitting.blending import assemble_blend
from foldwise.fitting.failed import failed_pipeline
from foldwise.fitting.record import Record
from foldwise.fitting.task import Task
from foldwise.search.threads import keep_libraries_serial
from foldwise.splitting.split import Split
from foldwise.store.pipelines import estimator_path, module_folders, save_pipeline
from foldwise.store.receipts import void
from foldwise.store.study import StoredStudy
from foldwise.store.versions import library_versions


def refit(stored: StoredStudy, threads: int) -> None:
    """Fit each model's best candidate again on the stored rows. No table or summary changes."""
    folder, study = stored.folder, stored.study
    stored.require_own_rows()
    split = Split.load(folder)
    keep_libraries_serial()
    for name, model in study.models.items():
        void(folder, f"fit-{name}")  # the workflow must not take these pickles for its own
        record = Record.load(folder, name)
        if record.failure:
            pipeline = failed_pipeline(record.failure)
        elif record.family == "blend":
            pipeline = assemble_blend(record, split, study, folder)
        else:
            if model.is_object:
                model.attach(estimator_path(folder, name).read_bytes())
            best = json.loads(record.params[record.best])
            with importing_from(*module_folders(folder)):
                pipeline = Task(study, name, split, threads).fit(best)
        save_pipeline(pipeline, folder, name)
        replace(record, versions=library_versions()).save(folder)
