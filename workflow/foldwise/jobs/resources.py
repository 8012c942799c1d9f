"""What a job asks for. Requests follow the data's size, and double on each retry."""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

from foldwise.jobs.plan import Plan
from foldwise.study.catalog import Listing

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


def memory_mb(size_mb: float, attempt: int, trees: bool) -> int:
    forest = min(400 * size_mb, 1200) if trees else 0  # a forest is far larger than its table
    return ceil(BASE_MEMORY_MB + 20 * size_mb + forest) * 2 ** (attempt - 1)


def minutes(size_mb: float, attempt: int, slow: bool) -> int:
    first = 3 * ceil(BASE_MINUTES + 2 * size_mb) if slow else ceil(BASE_MINUTES + size_mb / 5)
    return first * 2 ** (attempt - 1)


@dataclass(frozen=True)
class Requests:
    """Functions for the rules. Snakemake calls them when a job is ready, so after any download."""

    plan: Plan
    cores: int

    @property
    def most_cores(self) -> int:
        """A quarter of the cores stays free for short jobs, which are mostly start-up."""
        return self.cores - self.cores // 4

    @property
    def half_the_cores(self) -> int:
        return max(self.cores // 2, 1)

    def threads(self, family: Listing) -> Callable[[Any], int]:
        """A quick family gains from threads only on a large table."""

        def request(wildcards: Any) -> int:
            large = family.tier and self._size_mb(wildcards) > LARGE_MB
            return self.most_cores if family.slow or large else 1

        return request

    def memory(self, trees: bool = False) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: memory_mb(self._size_mb(wildcards), attempt, trees)

    def minutes(self, slow: bool = False) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: minutes(self._size_mb(wildcards), attempt, slow)

    def _size_mb(self, wildcards: Any) -> float:
        places = self.plan.studies[wildcards["study"]]
        new_rows = places.files_to_predict.get(wildcards.get("stem"))
        return max(map(megabytes, (places.data_file, places.at_hand, new_rows)))
