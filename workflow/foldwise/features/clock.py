"""The spacing of a study's times: its step, its seasons, and how far ahead a later time is.

Times are numbers. A date is its days since 1970.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

WEEK, YEAR = 7, 365.25
CYCLES = (1, WEEK, YEAR)  # in days
USUAL_PERIODS = (4, 7, 12, 24, 52)
SEEN_SEASONS = 1.25  # a season is of use only once it has come round again


@dataclass(frozen=True)
class Clock:
    """`weekly` has the steps of a week that occur, where others never do, as on working days."""

    last: float
    step: float
    weekly: tuple[int, ...] = ()

    @classmethod
    def of(cls, times: np.ndarray, dated: bool) -> "Clock":
        times = np.unique(times)
        if not len(gaps := np.diff(times)):
            return cls(float(times[-1]), 1.0)
        usual = np.abs(gaps / np.quantile(gaps, 0.5, method="lower") - 1) < 0.15  # as months differ
        step = float(gaps[usual].mean() if usual.mean() >= 0.5 else gaps.mean())
        clock, weeks = cls(float(times[-1]), step), np.ptp(times) / WEEK
        if not dated or step > 1.01 or weeks < 2:
            return clock
        weekly = np.unique(clock._weeks_and_steps(times)[1])
        repeats = len(weekly) < 0.9 * WEEK / step and len(times) > 0.8 * weeks * len(weekly)
        return cls(clock.last, step, tuple(weekly.astype(int).tolist())) if repeats else clock

    def _weeks_and_steps(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.divmod(np.round((times - self.last) / self.step), round(WEEK / self.step))

    def steps(self, times: Any) -> np.ndarray:
        """From the last time, counting only those that occur."""
        if not self.weekly:
            return np.round((times - self.last) / self.step)
        weeks, steps = self._weeks_and_steps(times)
        return weeks * len(self.weekly) + np.searchsorted(self.weekly, steps)

    def leads(self, times: np.ndarray) -> np.ndarray:
        """1 for the next time after the last, 2 for the one after that. A known time has 0."""
        return np.where(times <= self.last, 0, np.maximum(self.steps(times), 1))


def seasons_of(times: np.ndarray, dated: bool) -> list[int]:
    """In steps: a day, a week or a year, if the spacing fits it and the times span it."""
    step, years = Clock.of(times, dated).step, are_years(times)
    cycles = CYCLES if dated else (1,) if years else ()
    lengths = [cycle / step for cycle in cycles if SEEN_SEASONS * cycle <= np.ptp(times)]
    return [round(one) for one in lengths if one > 1.5 and abs(round(one) / one - 1) < 0.03][:2]


def periods_to_try(times: np.ndarray, dated: bool) -> list[int]:
    """A plain count of times does not say what it counts, so any usual season may be its own."""
    if dated or are_years(times):
        return seasons_of(times, dated)
    steps = np.ptp(times) / Clock.of(times, dated).step
    return [period for period in USUAL_PERIODS if 3 * period <= steps]


def are_years(times: np.ndarray) -> bool:
    return bool(times.min() >= 1500 and times.max() <= 2200)
