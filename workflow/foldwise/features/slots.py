"""Features as one matrix of floats: numbers as they are, categories as codes, dates in parts."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from foldwise.features.definitions import as_labels

GAP_LABEL = "(missing)"
UNSEEN = -1
CALENDAR = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "hour": tuple(str(hour) for hour in range(24)),
}


@dataclass(frozen=True)
class Slot:
    """A column of the matrix. A category's code is its position in `labels`, or UNSEEN."""

    name: str
    kind: Literal["number", "category", "calendar"]
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Feature:
    """A feature, with the range or the labels that the training rows have."""

    name: str
    kind: Literal["number", "category", "date"]
    labels: tuple[str, ...] = ()
    span: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def of(cls, name: str, values: pd.Series, categorical: bool) -> "Feature":
        if categorical or values.dtype.kind == "O":
            distinct = pd.Series(values.dropna().unique())
            if distinct.dtype.kind == "O":
                distinct = distinct.sort_values().sort_values(key=_folded, kind="stable")
            else:
                distinct = distinct.sort_values()
            return cls(name, "category", (*dict.fromkeys(as_labels(distinct)), GAP_LABEL))
        numbers = as_numbers(values)
        span = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
        return cls(name, "date" if values.dtype.kind == "M" else "number", span=span)

    @property
    def slots(self) -> list[Slot]:
        if self.kind != "date":
            return [Slot(self.name, self.kind, self.labels)]
        parts = [Slot(f"{self.name}.{part}", "calendar", CALENDAR[part]) for part in CALENDAR]
        return [Slot(f"{self.name}.days", "number"), *parts]

    def columns(self, values: pd.Series) -> list[np.ndarray]:
        """One array for each slot."""
        if self.kind == "category":
            codes, distinct = pd.factorize(values, use_na_sentinel=False)
            labels = as_labels(pd.Series(distinct)).fillna(GAP_LABEL)
            known = {label: code for code, label in enumerate(self.labels)}
            return [labels.map(known).fillna(UNSEEN).to_numpy(float)[codes]]
        if self.kind == "number":
            return [as_numbers(values)]
        parts = values.dt.month - 1, values.dt.day_of_week, values.dt.hour
        return [as_numbers(values), *map(as_numbers, parts)]

    def beyond(self, values: pd.Series) -> np.ndarray:
        """How far each value lies outside the training range, in lengths of that range."""
        numbers, (low, high) = as_numbers(values), self.span
        outside = np.fmax(np.fmax(low - numbers, numbers - high), 0)
        return outside / (high - low) if high > low else np.where(outside > 0, np.inf, 0)


def _folded(labels: pd.Series) -> pd.Series:
    return labels.astype("str").str.casefold()


def as_numbers(values: pd.Series) -> np.ndarray:
    """Floats; a date is its days since 1970."""
    if values.dtype.kind == "M":
        values = (values - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    return values.to_numpy(float, na_value=np.nan)
