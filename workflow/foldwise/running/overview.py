"""Whether the overview of several studies is what a clean run would give."""

import csv
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from foldwise.errors import InputError
from foldwise.steps.code import code_digest, digest
from foldwise.steps.job import Job

FILES = ("overview.csv", "overview.html")


def mark_of(reports: Iterable[Job]) -> str:
    """The page holds this in place of a receipt. Snakemake itself notices a newer report."""
    return digest(
        code_digest("overview"), [(job.workspace.name, job.fingerprint) for job in reports]
    )


def has_mark(results: Path, mark: str = "") -> bool:
    page = results / "overview.html"
    return page.is_file() and f'name="foldwise" content="{mark}'.encode() in page.read_bytes()


def require_ours(results: Path) -> None:
    table, page = (results / name for name in FILES)
    listed = not table.exists() or table.read_bytes().startswith(b"study,target,metric,winner,")
    if not listed or (page.exists() and not has_mark(results)):
        raise InputError(
            f"{page if listed else table} is not foldwise's, and would be replaced. Move it."
        )


def remove_if_it_lists(results: Path, study: str) -> None:
    """Once a study is scored anew, its row there is out of date."""
    with suppress(FileNotFoundError):  # another study's job may have been first
        with (results / "overview.csv").open(
            encoding="utf-8", errors="replace", newline=""
        ) as file:
            listed = study in [row.get("study") for row in csv.DictReader(file)]
        for name in FILES if listed and has_mark(results) else ():
            (results / name).unlink()
