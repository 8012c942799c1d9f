"""Say what was found in the data and done to it, and draw it."""

from pathlib import Path

from foldwise.evaluation.first_look import first_look
from foldwise.report.figures import draw_figures
from foldwise.splitting.split import Split
from foldwise.steps.job import Job
from foldwise.store.tables import save_tables


def run(job: Job) -> list[Path]:
    save_tables(first_look(job.study, Split.load(job.folder)), job.folder)
    return draw_figures(job.folder, "audit")
