"""Make sure that Slurm will say how a job ended. Snakemake would otherwise ask for ever."""

import re
import subprocess
from typing import Any

from foldwise.errors import InputError

LONGEST_PAUSE_SECONDS = 180  # between two of the executor's questions


def require_job_states(executor_settings: Any) -> None:
    """`squeue` forgets a job after MinJobAge, and `sacct` knows none without accounting."""
    try:
        shown = subprocess.run(
            ["scontrol", "show", "config"], capture_output=True, text=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired):
        return  # the executor reports that
    age = re.search(r"MinJobAge\s*=\s*(\d+)", shown.stdout)
    if not age or not 0 < int(age[1]) <= LONGEST_PAUSE_SECONDS:
        return
    if not re.search(r"AccountingStorageType\s*=\s*\S*slurmdbd", shown.stdout):
        raise InputError(
            f"this Slurm has no accounting and forgets a job after {age[1]} s (MinJobAge), so "
            "its end could be missed. Use the profile `generic`, which does not ask."
        )
    executor_settings.status_command = "sacct"
