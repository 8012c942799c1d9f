"""A series' own past as features, as it was known a full horizon before each row.

A fold is one horizon long, so no row in it can see a target from its start on.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise.features.clock import seasons_of
from foldwise.features.history import History
from foldwise.features.slots import Feature, Slot, as_numbers
from foldwise.features.target import TargetScale
from foldwise.splitting.split import Split
from foldwise.splitting.weights import Weights

LAGS = 3
WINDOWS = (4, 12)


@dataclass(frozen=True, repr=False)
class Past:
    target: str
    time: str
    series: Feature | None
    horizon: int
    seasons: list[int]
    scale: TargetScale
    history: History

    @classmethod
    def of(cls, split: Split, horizon: int, transform: str | None) -> "Past":
        rows, time, name = split.train, str(split.roles.time), split.roles.series
        series = Feature.of(name, rows[name], categorical=True) if name else None
        seasons = seasons_of(as_numbers(rows[time]), rows[time].dtype.kind == "M")
        scale = TargetScale(transform)
        history = _history(
            rows, time, series, scale.forward(split.train_target), split.train_weights
        )
        return cls(split.roles.target, time, series, horizon, seasons, scale, history)

    def learned_from(self, typed: pd.DataFrame, target: np.ndarray) -> "Past":
        learned = self.scale.forward(target)
        name = self.series and self.series.name
        series = Feature.of(name, typed[name], categorical=True) if name else None
        return replace(
            self, series=series, history=_history(typed, self.time, series, learned, None)
        )

    @property
    def slots(self) -> list[Slot]:
        names = [f"lag{self.horizon + lag}" for lag in range(LAGS)]
        names += [f"mean{window}" for window in WINDOWS]
        names += [f"season{period}{kind}" for period in self.seasons for kind in ("", "_moved")]
        return [Slot(f"{self.target}.{name}", "number") for name in names]

    def columns(self, typed: pd.DataFrame) -> list[np.ndarray]:
        """One array for each slot. The first horizon has no past, and sees the very first time."""
        history, times = self.history, as_numbers(typed[self.time])
        latest = history.latest(_codes(typed, self.series), history.place_of(times) - self.horizon)
        columns = [history.values[history.back(latest, lag)] for lag in range(LAGS)]
        columns += [history.recent_mean(latest, window) for window in WINDOWS]
        level = columns[LAGS]
        for period in self.seasons:
            entries, distance = history.seasons_before(times, latest, period)
            value = np.where(distance > 0, history.values[entries], level)
            # Moved by as much as the series' level has since the same point of that season.
            then = history.by_time(latest, history.time_of(latest) - distance)
            moved = level - history.recent_mean(np.minimum(then, latest), WINDOWS[0])
            columns += [value, value + moved]
        return columns


def _codes(typed: pd.DataFrame, series: Feature | None) -> np.ndarray:
    return series.columns(typed[series.name])[0] if series else np.zeros(len(typed))


def _history(
    typed: pd.DataFrame, time: str, series: Feature | None, target: np.ndarray, weights: Weights
) -> History:
    dated = typed[time].dtype.kind == "M"
    return History.of(as_numbers(typed[time]), _codes(typed, series), target, weights, dated)
