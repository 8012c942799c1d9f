"""Fit the model that predicts again, with the test rows. Every score is settled by now."""

from foldwise.fitting.final import fit_on_all_rows
from foldwise.steps.job import Job
from foldwise.store.files import read_json
from foldwise.store.pipelines import FINAL_MODEL, save_pickle


def run(job: Job) -> None:
    name = read_json(job.folder / "summary.json")["final"]["model"]
    pipeline = fit_on_all_rows(job.study, name, job.folder, job.threads)
    save_pickle(pipeline, job.folder / FINAL_MODEL)
