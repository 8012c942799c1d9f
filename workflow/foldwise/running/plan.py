"""A config's studies as the rules see them: what is due, and how a rule does its job."""

import atexit
import sys
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from foldwise.config.loading import load_config
from foldwise.config.settings import Study
from foldwise.config.size import require_small
from foldwise.config.source import folder_name
from foldwise.errors import InputError, under_key
from foldwise.running import overview
from foldwise.running.announce import announcement
from foldwise.running.host import Host, as_typed
from foldwise.running.runner import Runner
from foldwise.running.slurm import require_job_states
from foldwise.running.tickets import OVERVIEW_TICKET, issue, issue_tickets
from foldwise.sources.location import fetched_path
from foldwise.steps.fingerprints import due_among, jobs_of
from foldwise.steps.job import Job, job_name
from foldwise.steps.performing import accept
from foldwise.steps.workspace import Workspace
from foldwise.store.ownership import identity, name_for, require_ours
from foldwise.store.receipts import jobs_begun, revoke


class Plan:
    def __init__(self, config: Mapping[str, Any], host: Host) -> None:
        self._host, self._origin, self._root = host, host.config_name, host.root
        handed_over = host.handed_over
        with under_key("", self._origin):
            require_small(config)
            self._config = config = handed_over.get("config") or as_typed(config, sys.argv)
            loaded = load_config(config)
        self._names = handed_over.get("names") or {
            name: name if "studies" in config else self._name_apart(name, study)
            for name, study in loaded.studies.items()
        }
        self.studies = {
            self._names[name]: Workspace.under(
                host.root, self._names[name], study, loaded.mirror_folder
            )
            for name, study in loaded.studies.items()
        }
        self.jobs = cache(lambda study: jobs_of(self.studies[study]))
        self.runner, self._start = Runner(host.cores, host.will_retry), time.time()
        self._key_of = loaded.key_of if "studies" in config else lambda study: ""
        atexit.register(self.runner.close)

    def _name_apart(self, name: str, study: Study) -> str:
        """For a study that is named after its data, which another's may be too."""
        owner, by_target = (
            identity(study.model_dump(), Path()),
            folder_name(f"{name}-{study.target}"),
        )
        apart = name_for(owner, name, self._results, by_target)
        if apart != name and self._host.is_main:
            note = (
                f"{self._results / name} is for another file or target, so this study is "
                f"{self._results / apart}."
            )
            print(note, file=sys.stderr)
        return apart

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

    def prepare(self) -> None:
        """Check every study that has work to do, and only then issue the tickets.

        In a module, a rule of the importing workflow may yet make the data.
        """
        due: dict[str, dict[str, Job]] = {}
        for name, workspace in self.studies.items():
            with self._about(name):
                workspace.require_files(data_may_be_made=self._host.as_module)
                require_ours(workspace.folder, "Move it, or give the study another name.")
                due[name] = due_among(self.jobs(name))
        if len(self.studies) > 1:
            overview.require_ours(self._results)
        if self._host.deletes_outputs:
            atexit.register(self._delete_undeclared)
        self.runner.workers.expect(job for jobs in due.values() for job in jobs.values())

        def check(name: str) -> None:
            with self._about(name):
                self.runner.check(self.studies[name], due[name])

        with ThreadPoolExecutor(self.runner.cores) as pool:
            runs_jobs = not (self._host.touches or self._host.deletes_outputs)
            list(pool.map(check, [name for name in due if due[name] and runs_jobs]))
        for name, workspace in self.studies.items():
            issue_tickets(self._root, workspace, self.jobs(name), due[name])
        self._host.hand_over(self._config, self._names)
        if len(self.studies) > 1:
            marked = overview.has_mark(self._results, self._overview_mark)
            issue(self._root / OVERVIEW_TICKET, marked and not any(due.values()))

    def start(self) -> None:
        if not self._host.submits_jobs:
            self._host.lift_default_rate_limit()
            return
        self._require_names_for_a_cluster()
        self._host.hand_over(self._config, self._names, retried=True)  # known only now
        if settings := self._host.slurm_settings:
            require_job_states(settings)

    def _delete_undeclared(self) -> None:
        """The files that no rule can name go with those that it does."""
        for job in self._every_job:
            if job.name in jobs_begun(job.folder) and not any(
                job.folder.joinpath(one).exists() for one in job.outputs
            ):
                revoke(job.folder, job.name)

    def _accept_touched(self) -> None:
        for job in self._every_job:
            paths = [job.folder / one for one in job.outputs]
            if all(one.exists() and one.stat().st_mtime >= self._start - 1 for one in paths):
                accept(job)

    @property
    def _every_job(self) -> list[Job]:
        return [job for name in self.studies for job in self.jobs(name).values()]

    def _require_names_for_a_cluster(self) -> None:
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
        if self._host.touches:
            self._accept_touched()
        for name, workspace in self.studies.items():
            if text := announcement(
                name, workspace.folder, due_among(self.jobs(name), retrying=False)
            ):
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
