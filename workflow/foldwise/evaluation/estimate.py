"""A score with its 95% interval."""

from typing import NamedTuple


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
