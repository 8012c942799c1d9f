"""Time commands and calls, and print Markdown tables."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
CORES = os.cpu_count() or 1


def mirror() -> Path:
    if not (folder := os.environ.get("FOLDWISE_MIRROR")):
        sys.exit("Set FOLDWISE_MIRROR to the folder with the public data: see docs/performance.md.")
    return Path(folder).resolve()


def timed(call: Callable[[], Any], repeats: int = 1) -> float:
    """The fastest of some repeats, in seconds of wall time."""

    def once() -> float:
        start = perf_counter()
        call()
        return perf_counter() - start

    return min(once() for _ in range(repeats))


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    finished = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if finished.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{finished.stderr[-3000:]}")
    return finished.stdout


def snakemake(folder: Path, *arguments: str | Path) -> float:
    """Seconds for the command that users type."""
    command = BIN / "snakemake", "--directory", folder, "--cores", "8", *arguments
    return timed(lambda: run(*command))


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def job_costs(study: Path) -> dict[str, Cost]:
    """What each job of a study wrote at the end of its log."""
    logs = {path.stem: path.read_text() for path in sorted((study / "logs").glob("*.log"))}
    found = {job: re.search(r"in ([\d.]+) s.* (\d+) MB", text) for job, text in logs.items()}
    return {job: Cost(float(match[1]), float(match[2])) for job, match in found.items() if match}


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Rows are printed as they are measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def program(checkout: Path, name: str) -> Path:
    return (BIN if checkout == ROOT else checkout / ".venv" / "bin") / name
