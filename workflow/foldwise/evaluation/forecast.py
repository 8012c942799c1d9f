"""What a study in time stores to place a later row, and what makes such a row doubtful."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise.features.clock import Clock
from foldwise.features.definitions import as_labels
from foldwise.features.slots import GAP_LABEL, as_numbers
from foldwise.splitting.split import Split

DAYS_IN = {"hour": 1 / 24, "day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.25}


@dataclass(frozen=True)
class Forecast:
    """Of the rows that the predicting model knows. Series are labels, each with its last time."""

    time: str
    series: str | None
    clock: Clock
    ends: dict[str, float]
    unit: str  # what a step is called

    @classmethod
    def of(cls, split: Split) -> "Forecast":
        time, series, rows = str(split.roles.time), split.roles.series, split.train
        times = pd.Series(as_numbers(rows[time]), rows.index)
        ends = times.groupby(_labels(rows[series])).max().to_dict() if series else {}
        clock = Clock.of(times.to_numpy(), dated := rows[time].dtype.kind == "M")
        units = (
            unit for unit, days in DAYS_IN.items() if dated and abs(clock.step / days - 1) < 0.05
        )
        return cls(time, series, clock, ends, next(units, "time step"))

    def described(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def stored(cls, described: dict[str, Any]) -> "Forecast":
        return replace(cls(**described), clock=Clock(**described["clock"]))

    @property
    def columns(self) -> list[str]:
        return [*filter(None, [self.time, self.series])]

    def leads(self, typed: pd.DataFrame) -> np.ndarray:
        """From the last time of each row's own series. NaN where the row has no time."""
        if self.time not in typed:
            return np.full(len(typed), np.nan)
        missed = np.nan_to_num(self.missed_times(typed))
        return self.clock.leads(as_numbers(typed[self.time])) + missed

    def missed_times(self, typed: pd.DataFrame) -> np.ndarray:
        """By how many steps each row's series ended early. NaN for a new series."""
        if not self.series or self.series not in typed:
            return np.zeros(len(typed))
        ends = _labels(typed[self.series]).map(self.ends).to_numpy(float)
        return -self.clock.steps(ends)


def _labels(series: pd.Series) -> pd.Series:
    return as_labels(series).fillna(GAP_LABEL)
