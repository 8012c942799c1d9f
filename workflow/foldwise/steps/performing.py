"""Do a job in this process."""

import runpy
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from foldwise.steps.code import SCRIPTS
from foldwise.steps.fingerprints import due_among, jobs_of
from foldwise.steps.job import Job
from foldwise.steps.workspace import Workspace
from foldwise.store.files import read_json
from foldwise.store.receipts import Receipt, also_written, revoke


@cache
def function_of(script: str) -> Callable[..., Iterable[Path] | None]:
    """It returns the files that it wrote beyond its step's outputs, if any."""
    return runpy.run_path(str(SCRIPTS / f"{script}.py"))["run"]


def perform(job: Job, **arguments: Any) -> None:
    run = function_of(job.script)
    if not job.fingerprint:
        run(job, **arguments)
        return
    revoke(job.folder, job.name)
    for path in job.outputs:  # as Snakemake does, so that no old file outlasts a crash
        (job.folder / path).unlink(missing_ok=True)
    extras = [path.relative_to(job.folder).as_posix() for path in run(job, **arguments) or []]
    data = read_json(job.folder / "data" / "split.json")["sha256"]
    Receipt(job.fingerprint, data, extras, crashed="crash" in arguments).leave(job.folder, job.name)


def perform_until(workspace: Workspace, last: str, threads: int = 1) -> None:
    """The job `last` and those that it needs, one by one, as far as they are due."""
    jobs = jobs_of(workspace)
    wanted = {last}
    for name, job in reversed(jobs.items()):
        wanted.update(job.needs if name in wanted else ())
    for name, job in due_among(jobs).items():
        if name in wanted:
            perform(job.with_threads(threads))


def accept(job: Job) -> None:
    """Take the outputs that it has for current, as `snakemake --touch` asks."""
    data = job.workspace.data_sha256 or read_json(job.folder / "data" / "split.json")["sha256"]
    Receipt(job.fingerprint, data, also_written(job.folder, job.name)).leave(job.folder, job.name)
