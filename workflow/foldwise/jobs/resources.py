"""What a job asks a cluster for. Requests follow the data's size, and double on each retry."""

from math import ceil
from pathlib import Path

from foldwise.jobs.places import Places

BASE_MEMORY_MB = 900
BASE_MINUTES = 10
LARGE_MB = 10
PACKED_RATIO = 5  # about how much larger a compressed table is as text
PLAIN_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat")


def megabytes(path: Path | None) -> float:
    if path is None or not path.is_file():
        return 0
    ratio = 1 if path.suffix.lower() in PLAIN_SUFFIXES else PACKED_RATIO
    return ratio * path.stat().st_size / 1e6


def data_megabytes(places: Places) -> float:
    return megabytes(places.data_file) or megabytes(places.at_hand)


def memory_mb(size_mb: float, attempt: int, slow: bool = False) -> int:
    trees = min(400 * size_mb, 1200) if slow else 0  # a forest is far larger than its table
    return ceil(BASE_MEMORY_MB + 20 * size_mb + trees) * 2 ** (attempt - 1)


def minutes(size_mb: float, attempt: int, slow: bool = False) -> int:
    return (
        ceil(BASE_MINUTES + size_mb * (2 if slow else 0.2))
        * (3 if slow else 1)
        * 2 ** (attempt - 1)
    )
