"""What a fit missed at a series' last time, carried over to later times as far as misses persist.

This makes it a regression with autoregressive errors, whose forecast starts where the series is.
"""

from dataclasses import dataclass

import numpy as np

from foldwise.features.clock import Clock

CHANCE = 3  # standard errors of a correlation


@dataclass(frozen=True)
class Carry:
    """`misses` is candidates x `series`, at their `ends`. Each step keeps `persistence` of them."""

    step: float
    series: np.ndarray
    ends: np.ndarray
    misses: np.ndarray
    persistence: np.ndarray
    carries = "what it missed at each series' last time"

    @classmethod
    def of(cls, times: np.ndarray, series: np.ndarray, misses: np.ndarray) -> "Carry":
        """From candidates x rows. Rows of one series and time count as their mean."""
        order = np.lexsort((times, series))
        times, series = times[order], series[order]
        starts = np.flatnonzero(np.append(True, (np.diff(times) != 0) | (np.diff(series) != 0)))
        misses = np.add.reduceat(misses[:, order], starts, axis=1) / np.diff([*starts, len(order)])
        times, series = times[starts], series[starts]
        goes_on = np.append(np.diff(series) == 0, False)
        before, after = misses[:, goes_on], misses[:, np.roll(goes_on, 1)]
        with np.errstate(all="ignore"):
            slope = (before * after).sum(axis=1) / np.square(before).sum(axis=1)
            persistence = np.where(slope > CHANCE / np.sqrt(goes_on.sum()), slope.clip(max=1), 0)
        last = ~goes_on
        step = Clock.of(times, dated=False).step
        return cls(step, series[last], times[last], misses[:, last], persistence[:, None])

    def __call__(self, times: np.ndarray, series: np.ndarray) -> np.ndarray:
        """Candidates x rows. Nothing for a time that the fit has seen, or for a new series."""
        own = np.searchsorted(self.series, series).clip(max=len(self.series) - 1)
        leads = (times - self.ends[own]) / self.step
        ahead = (self.series[own] == series) & (leads > 0)
        return ahead * self.misses[:, own] * self.persistence ** np.where(ahead, leads, 1).clip(1)
