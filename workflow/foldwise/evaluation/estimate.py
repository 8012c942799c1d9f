"""A score with its 95% interval."""

from typing import NamedTuple

TIE_MARGIN = 0.1  # of the winner's score


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
