"""What each series' target was at each time, and what was known of it by a given time."""

from dataclasses import dataclass

import numpy as np

from foldwise.features.clock import Clock
from foldwise.splitting.weights import Weights, or_ones

ALL_SERIES = -1
SEASONS_BACK = 3  # that are tried, where the one before is missing


@dataclass(frozen=True, repr=False)
class History:
    """An entry is the mean target of a series at one of the `times`. `keys` orders them by both.

    The mean of all series is one too, which stands in for a series with no past.
    """

    times: np.ndarray
    clock: Clock
    keys: np.ndarray
    values: np.ndarray
    totals: np.ndarray  # of the values before each entry, in its own series
    carries = "each series' past targets"

    @classmethod
    def of(
        cls,
        times: np.ndarray,
        series: np.ndarray,
        target: np.ndarray,
        weights: Weights,
        dated: bool,
    ) -> "History":
        distinct, place = np.unique(times, return_inverse=True)
        own = series.astype(int) * len(distinct) + place
        keys, entry = np.unique([ALL_SERIES * len(distinct) + place, own], return_inverse=True)
        entry, weights = entry.ravel(), np.tile(or_ones(weights, len(target)), 2)
        values = np.bincount(entry, weights * np.tile(target, 2)) / np.bincount(entry, weights)
        by_series = np.split(values, np.flatnonzero(np.diff(keys // len(distinct))) + 1)
        totals = np.concatenate([np.cumsum(np.append(0, one[:-1])) for one in by_series])
        return cls(distinct, Clock.of(distinct, dated), keys, values, totals)

    def place_of(self, times: np.ndarray) -> np.ndarray:
        """Among the known times and, beyond them, those still to come. A gap is the next one."""
        known = np.searchsorted(self.times, times, side="right") - 1
        return known + np.nan_to_num(self.clock.leads(times), nan=1).clip(max=2**40).astype(int)

    def latest(self, series: np.ndarray, until: np.ndarray) -> np.ndarray:
        """The entry of each series that was the last by the time at the place `until`."""
        until, series = until.clip(0, len(self.times) - 1), series.astype(int)
        entries = np.searchsorted(self.keys, series * len(self.times) + until, side="right") - 1
        return np.where(self.series_of(entries) == series, entries, until)

    def series_of(self, entries: np.ndarray) -> np.ndarray:
        return self.keys[entries] // len(self.times)

    def time_of(self, entries: np.ndarray) -> np.ndarray:
        return self.times[self.keys[entries] % len(self.times)]

    def back(self, entries: np.ndarray, count: int) -> np.ndarray:
        """So many entries earlier in the same series, or its first."""
        first = np.searchsorted(self.keys, self.series_of(entries) * len(self.times))
        return np.maximum(entries - count, first)

    def recent_mean(self, entries: np.ndarray, count: int) -> np.ndarray:
        first = self.back(entries, count - 1)
        total = self.totals[entries] + self.values[entries] - self.totals[first]
        return total / (entries - first + 1)

    def seasons_before(
        self, times: np.ndarray, latest: np.ndarray, period: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each time, the last entry up to `latest` that is whole seasons before it.

        And how long before it that is: 0 where there is none, and `latest` stands in.
        """
        season, slack = period * self.clock.step, self.clock.step / 2
        seasons = np.ceil((times - self.time_of(latest) - slack) / season).clip(1)
        found, distance = latest, np.zeros(len(times))
        for further in reversed(range(SEASONS_BACK)):
            wanted = times - (seasons + further) * season
            entries = np.minimum(self.by_time(latest, wanted), latest)
            fits = np.abs(self.time_of(entries) - wanted) <= slack
            found, distance = (
                np.where(fits, entries, found),
                np.where(fits, times - wanted, distance),
            )
        return found, distance

    def by_time(self, entries: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The last entries of the same series by about these times, or their first."""
        until = np.searchsorted(self.times, times + self.clock.step / 2) - 1
        keys = self.series_of(entries) * len(self.times) + until
        found = np.searchsorted(self.keys, keys, side="right") - 1
        return np.maximum(found, self.back(entries, len(self.keys)))
