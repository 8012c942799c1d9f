"""All that foldwise asks of Snakemake's `workflow` object, which has no public interface."""

import pickle
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from foldwise.errors import InputError
from foldwise.running.resources import CLUSTER_CORES
from foldwise.running.tickets import TICKETS
from foldwise.store.files import replacing

HANDED_OVER = "foldwise_settings"
TEXT_KEYS = ("data", "target", "where", "weight", "mirror", "predict")


@dataclass(frozen=True)
class Host:
    workflow: Any
    as_module: bool
    root: Path

    @classmethod
    def of(cls, workflow: Any) -> "Host":
        """While the Snakefile is read. Later, the workflow no longer knows of the module."""
        if workflow.storage_settings.default_storage_provider:
            raise InputError("--default-storage-provider is not supported: jobs share one folder.")
        moved = workflow.modifier.path_modifier.replace_prefix
        root = Path(moved("."))
        if any(
            Path(moved(f"{one}/a")) != root / one / "a" for one in ("results", "resources", TICKETS)
        ):
            raise InputError("a module's `replace_prefix` is not supported. Use `prefix`.")
        return cls(workflow, not workflow.modifier.is_main_snakefile(), root)

    @property
    def is_main(self) -> bool:
        """And not a job's own Snakemake."""
        return bool(self.workflow.is_main_process)

    @property
    def has_config_file(self) -> bool:
        return bool(self.workflow.overwrite_configfiles)

    @property
    def config_name(self) -> str:
        return Path(self.workflow.configfiles[-1]).name if self.workflow.configfiles else ""

    @property
    def cores(self) -> int | None:
        return self.workflow.resource_settings.cores

    @property
    def wants_progress(self) -> bool:
        shown = self.workflow.output_settings
        own_say = shown.dryrun or shown.quiet or shown.verbose or shown.printshellcmds
        return self.is_main and not self.as_module and not own_say

    @property
    def touches(self) -> bool:
        return bool(self.workflow.touch)

    @property
    def deletes_outputs(self) -> bool:
        return "--delete-all-output" in sys.argv

    @property
    def submits_jobs(self) -> bool:
        return bool(self.workflow.non_local_exec) and not self.touches

    @property
    def slurm_settings(self) -> Any:
        settings = self.workflow.executor_settings
        return settings if getattr(settings, "status_command", None) == "squeue" else None

    @property
    def handed_over(self) -> dict[str, Any]:
        """What the Snakemake that started this job has settled."""
        path = self.workflow.config_settings.overwrite_config.get(HANDED_OVER)
        return pickle.loads(Path(path).read_bytes()) if path else {}

    @property
    def cores_to_share(self) -> int:
        """A job must count its threads as was done when it was submitted."""
        return int(self.handed_over.get("cores") or self.cores or CLUSTER_CORES)

    def will_retry(self) -> bool:
        """On a cluster, where the next attempt gets more memory."""
        attempt = self.workflow.execution_settings.attempt
        return bool(attempt <= self.handed_over.get("retries", 0))

    def hand_over(
        self, config: Mapping[str, Any], names: Mapping[str, str], retried: bool = False
    ) -> None:
        """In a file, since `--config` values do not survive the shells on the way to a job."""
        retries = self.workflow.execution_settings.retries if retried else 0
        settled: dict[str, Any] = {"cores": self.cores_to_share, "retries": retries}
        settled |= {} if self.as_module else {"config": config, "names": names}
        content = pickle.dumps(settled)
        with replacing(
            path := Path(TICKETS, "settings", sha256(content).hexdigest()[:16])
        ) as scratch:
            scratch.write_bytes(content)
        settings = self.workflow.config_settings
        others = [one for one in settings.config_args if HANDED_OVER not in one] * self.as_module
        settings.config_args = [*others, f"{HANDED_OVER}={path}"]

    def lift_default_rate_limit(self) -> None:
        """It spares a cluster's queue. Locally, each job that ends under it leaves a busy timer."""
        limit = self.workflow.scheduling_settings.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == (100, 1):
            self.workflow.scheduler.job_rate_limiter = None


def as_typed(config: Mapping[str, Any], arguments: list[str]) -> dict[str, Any]:
    """Snakemake takes a quote off each end of a `--config` value, and reads the rest as YAML."""
    typed = dict(config)
    for key, _, value in (argument.partition("=") for argument in arguments):
        text = value.strip()
        quoted = text[:1] in ("'", '"') and text.find(text[0], 1) == len(text) - 1
        if key in TEXT_KEYS and key in config and text[:1] not in ("[", "{", "") and not quoted:
            typed[key] = text if value == text else config[key]
    return typed
