"""Check studies and do their jobs in the warm process, for Snakemake and for `compare` alike."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from foldwise.errors import JobError, JobLostError
from foldwise.running import overview
from foldwise.running.progress import Progress
from foldwise.running.workers import Workers, usable_cores
from foldwise.sources.location import needs_network
from foldwise.steps.fingerprints import jobs_of
from foldwise.steps.job import Job
from foldwise.steps.workspace import Workspace


class Runner:
    def __init__(self, cores: int | None = None, will_retry: Callable[[], bool] = bool) -> None:
        """If the caller `will_retry` a job that fails, a model's crash is left to it."""
        self._will_retry = will_retry
        self.cores = min(cores or usable_cores(), usable_cores())
        self.workers = Workers()
        self.progress = Progress()

    def check(self, workspace: Workspace, due: Collection[str]) -> None:
        job = Job(workspace, "check", threads=self.cores)
        self._do(job, None, due=list(due), scratch=self._scratch(workspace))

    def fetch(self, workspace: Workspace, log: Path | None = None) -> None:
        """A download could not be checked in advance, and must be before a result is replaced."""
        if not workspace.data_file.exists():
            self._do(Job(workspace, "fetch"), log)
        if needs_network(workspace.study.data, workspace.mirror):
            self.check(replace(workspace), jobs_of(workspace))  # the copy finds the new file

    def run(self, job: Job, log: Path | None = None, **arguments: Any) -> None:
        if job.script == "split":
            arguments["scratch"] = self._scratch(job.workspace)
        if job.script == "cross_validate":
            overview.remove_if_it_lists(job.folder.parent, job.workspace.name)
        self._do(job, log or job.folder / "logs" / f"{job.name}.log", **arguments)

    def close(self) -> None:
        self.workers.close()
        self.progress.clear()

    def _do(self, job: Job, log: Path | None, **arguments: Any) -> None:
        hear = partial(self.progress.note, job.workspace.name, job.item)
        try:
            self.workers.run(job, log, hear, **arguments)
        except JobError as error:
            fitting = isinstance(error, JobLostError) and job.script in ("fit", "search")
            if fitting and not self._will_retry() and "crash" not in arguments:
                self._do(job, None, **arguments, crash=str(error).partition(" See ")[0])
                return
            raise JobError(f"{job.name} of {job.workspace.name} failed: {error}") from None

    def _scratch(self, workspace: Workspace) -> Path:
        return self.workers.scratch / workspace.name
