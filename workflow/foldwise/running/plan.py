"""A config's studies as the rules see them: what is due, and how a rule does its job."""

import atexit
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from foldwise.config.loading import load_config
from foldwise.errors import InputError, under_key
from foldwise.running import overview
from foldwise.running.announce import announcement
from foldwise.running.runner import Runner
from foldwise.running.tickets import OVERVIEW_TICKET, issue, issue_tickets
from foldwise.sources.location import fetched_path
from foldwise.steps.fingerprints import due_among, jobs_of
from foldwise.steps.job import Job, job_name
from foldwise.steps.workspace import Workspace


class Plan:
    """`origin` names the config file, for messages. `root` is a Snakemake module's prefix."""

    def __init__(
        self,
        config: Mapping[str, Any],
        origin: str = "",
        root: Path = Path(),
        cores: int | None = None,
    ) -> None:
        with under_key("", origin):
            loaded = load_config(config)
        self.studies = {
            name: Workspace.under(root, name, study, loaded.mirror_folder)
            for name, study in loaded.studies.items()
        }
        self.jobs = cache(lambda study: jobs_of(self.studies[study]))
        self.runner = Runner(cores)
        self._origin, self._root = origin, root
        self._key_of = loaded.key_of if "studies" in config else lambda study: ""
        atexit.register(self.runner.close)

    @property
    def fetched_files(self) -> list[Path]:
        paths = (fetched_path(workspace.study.data) for workspace in self.studies.values())
        return [path for path in paths if path]

    def job(self, script: str, wildcards: Any) -> Job:
        """The job of a rule with this script. A shard is its model's fit, in part."""
        item = wildcards.get("item", "")
        if script != "search":
            return self.jobs(wildcards["study"])[job_name(script, item)]
        whole = self.job("fit", wildcards)
        demand = replace(whole.demand, trees=False)
        return replace(whole, script=script, fingerprint="", demand=demand)

    def prepare(self, as_module: bool = False) -> None:
        """Check every study that has work to do, and only then issue the tickets.

        In a module, a rule of the importing workflow may yet make the data.
        """
        due: dict[str, dict[str, Job]] = {}
        for name, workspace in self.studies.items():
            with self._about(name):
                workspace.require_files(data_may_be_made=as_module)
                due[name] = due_among(self.jobs(name))
        self.runner.workers.expect(job for jobs in due.values() for job in jobs.values())

        def check(name: str) -> None:
            with self._about(name):
                self.runner.check(self.studies[name], due[name])

        with ThreadPoolExecutor(self.runner.cores) as pool:
            list(pool.map(check, filter(due.get, due)))
        for name, workspace in self.studies.items():
            issue_tickets(self._root, workspace, self.jobs(name), due[name])
        if len(self.studies) > 1:
            marked = overview.has_mark(self._results, self._overview_mark)
            issue(self._root / OVERVIEW_TICKET, marked and not any(due.values()))

    def require_names_for_a_cluster(self) -> None:
        """Snakemake joins a remote job's wildcards with commas, and cannot part them again."""
        for study in self.studies:
            for name in (study, *(job.item for job in self.jobs(study).values())):
                if "," in name:
                    with self._about(study):
                        raise InputError(
                            f"on a cluster, no name may hold a comma. Rename '{name}'."
                        )

    def run(self, job: Job, threads: int, log: str, **arguments: Any) -> None:
        with self._about(job.workspace.name):
            self.runner.run(job.with_threads(threads), Path(log), **arguments)

    def fetch(self, destination: str, log: str) -> None:
        """For all the studies that share the source."""
        for name, workspace in self.studies.items():
            if workspace.data_file == Path(destination):
                with self._about(name):
                    self.runner.fetch(workspace, Path(log))

    def write_overview(self, log: str) -> None:
        folders = [workspace.folder for workspace in self.studies.values()]
        job = Job(next(iter(self.studies.values())), "overview")
        self.runner.run(job, Path(log), folders=folders, mark=self._overview_mark)

    def finish(self) -> None:
        """Give each study's answer, and let the process end at once."""
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):  # Snakemake's, to look for jobs in a second
                thread.cancel()
        self.runner.close()
        for name, workspace in self.studies.items():
            if text := announcement(name, workspace.folder, due_among(self.jobs(name))):
                print(f"\n{text}")
        if len(self.studies) > 1 and overview.has_mark(self._results, self._overview_mark):
            print(f"\nOverview: {self._results / 'overview.html'}")

    @property
    def _results(self) -> Path:
        return self._root / "results"

    @property
    def _overview_mark(self) -> str:
        return overview.mark_of(self.jobs(study)["report"] for study in self.studies)

    def _about(self, study: str) -> AbstractContextManager[None]:
        return under_key(self._key_of(study), self._origin)
