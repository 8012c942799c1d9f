"""Lay the answers of several studies side by side."""

from pathlib import Path

from foldwise.report.overview import overview_table, render_overview
from foldwise.steps.job import Job
from foldwise.store.files import write_text
from foldwise.store.tables import save_table


def run(job: Job, folders: list[Path], mark: str) -> None:
    table, results = overview_table(folders), job.folder.parent
    save_table(table, results / "overview.csv")
    write_text(results / "overview.html", render_overview(table, folders, mark))
