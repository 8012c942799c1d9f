"""Gather the verdict, tables and figures in one page."""

from foldwise.report.page import render_page
from foldwise.steps.job import Job
from foldwise.store.files import write_text


def run(job: Job) -> None:
    write_text(job.folder / "report.html", render_page(job.folder))
