"""Tell Snakemake which jobs are due.

Its own triggers miss an edited module, an upgraded library and data with an older date, and fire
on a mere `touch`. So each job has a ticket among its inputs. The ticket is dated now if the job is
due, and long ago otherwise.
"""

import os
import time
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from foldwise.sources.location import fetched_path, file_sha256
from foldwise.steps.job import Job
from foldwise.steps.workspace import Workspace

TICKETS = ".snakemake/foldwise"
OVERVIEW_TICKET = f"{TICKETS}/overview"
CLOCK_SKEW_SECONDS = 5


def ticket(job: str, study: str = "{study}") -> str:
    return f"{TICKETS}/studies/{study}/{job}"


def fetch_ticket(file: Path | str) -> str:
    return f"{TICKETS}/{file}"


def issue_tickets(
    root: Path, workspace: Workspace, jobs: Mapping[str, Job], due: Collection[str]
) -> None:
    if due:
        _backdate_the_future(job.folder / one for job in jobs.values() for one in job.outputs)
    for job in jobs:
        issue(root / ticket(job, workspace.name), job not in due)
    if fetched := fetched_path(workspace.study.data):
        # A copy that was deleted is fetched again only when a job has to read it.
        copy = workspace.data_file
        outdated = copy.is_file() and workspace.at_hand != copy
        outdated = outdated and file_sha256(copy) != workspace.data_sha256
        if outdated:
            _backdate_the_future([copy])
        issue(root / fetch_ticket(fetched), not outdated)


def _backdate_the_future(paths: Iterable[Path]) -> None:
    """Results unzipped in another time zone could be newer than any ticket."""
    now = time.time()
    for path in paths:
        if path.is_file() and path.stat().st_mtime > now + CLOCK_SKEW_SECONDS:
            os.utime(path, (now - CLOCK_SKEW_SECONDS,) * 2)


def issue(path: Path, current: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Snakemake forgives a newer input whose content it has seen, so a due ticket is unique.
    path.write_text("current" if current else f"due {time.time_ns()}")
    if current:
        os.utime(path, (1, 1))
