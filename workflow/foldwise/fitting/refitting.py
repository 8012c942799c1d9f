"""Save a stored study's models anew, for a later foldwise or other library versions."""

from dataclasses import replace
from functools import partial

from foldwise.fitting.blending import assemble_blend
from foldwise.fitting.final import fit_again, fit_on_all_rows
from foldwise.fitting.record import Record
from foldwise.splitting.split import Split
from foldwise.store.pipelines import FINAL_MODEL, load_pipeline, save_pickle, save_pipeline
from foldwise.store.receipts import void
from foldwise.store.study import StoredStudy
from foldwise.store.versions import library_versions


def refit(stored: StoredStudy, threads: int) -> None:
    """Fit each model's best candidate again on the stored rows. No table or summary changes."""
    folder, study = stored.folder, stored.study
    stored.require_own_rows()
    split = Split.load(folder)
    (folder / FINAL_MODEL).unlink(missing_ok=True)
    for name in study.models:
        void(folder, f"fit-{name}")  # the workflow must not take these pickles for its own
        record = Record.load(folder, name)
        if record.family == "blend" and not record.failure:
            pipeline = assemble_blend(record, split, study, partial(load_pipeline, folder))
        else:
            pipeline = fit_again(study, name, split, folder, threads)
        save_pipeline(pipeline, folder, name)
        replace(record, versions=library_versions()).save(folder)
    if study.predicts_from_all_rows:
        final = fit_on_all_rows(study, stored.model_named(None), folder, threads)
        save_pickle(final, folder / FINAL_MODEL)
