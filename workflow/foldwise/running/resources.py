"""What a job asks for. Requests follow the data's size, and double on each retry."""

from math import ceil
from pathlib import Path

from foldwise.steps.job import Job

BASE_MEMORY_MB = 900
BASE_MINUTES = 10
LARGE_MB = 10
CLUSTER_CORES = 8  # assumed where no --cores is given; the profile's max-threads caps it
PACKED_RATIO = 5  # about how much larger a compressed table is as text
PLAIN_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat")


def megabytes(path: Path | None) -> float:
    if path is None or not path.is_file():
        return 0
    ratio = 1 if path.suffix.lower() in PLAIN_SUFFIXES else PACKED_RATIO
    return ratio * path.stat().st_size / 1e6


def size_mb(job: Job) -> float:
    workspace = job.workspace
    new_rows = job.study.files_to_predict[job.item] if job.script == "predict" else None
    return max(map(megabytes, (workspace.data_file, workspace.at_hand, new_rows)))


def threads_for(job: Job, cores: int) -> int:
    """A quarter of the cores stays free for short jobs. A quick fit needs a large table to gain."""
    most = cores - cores // 4
    match job.demand.cores:
        case "most":
            return most
        case "most if large":
            # Much of a quick fit is serial, so several do better side by side.
            several = sum(not model.is_floor for model in job.study.models.values()) > 2
            return 1 if size_mb(job) <= LARGE_MB else max(cores // 2, 1) if several else most
        case "half":
            return max(cores // 2, 1)
    return 1


def memory_mb(job: Job, attempt: int) -> int:
    size = size_mb(job)
    forest = min(400 * size, 1200) if job.demand.trees else 0  # far larger than its table
    return ceil(BASE_MEMORY_MB + 20 * size + forest) * 2 ** (attempt - 1)


def minutes(job: Job, attempt: int) -> int:
    size = size_mb(job)
    first = 3 * ceil(BASE_MINUTES + 2 * size) if job.demand.slow else ceil(BASE_MINUTES + size / 5)
    return first * 2 ** (attempt - 1)
