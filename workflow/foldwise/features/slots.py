"""Features as one matrix of floats: numbers as they are, categories as codes, dates in parts."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from foldwise.features.definitions import as_labels
from foldwise.features.words import words_of

GAP_LABEL = "(missing)"
UNSEEN = -1
MOST_TEXTS, MOST_WORDS, MOST_CELLS = 50_000, 200, 30_000_000
CALENDAR = {
    "month": ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "hour": tuple(str(hour) for hour in range(24)),
}


@dataclass(frozen=True)
class Slot:
    """A column of the matrix. A category's code is its position in `labels`, or UNSEEN.

    A text has a slot for each of its first words, all under one name.
    """

    name: str
    kind: Literal["number", "category", "calendar", "word"]
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Feature:
    """A feature, with the range or the labels that the training rows have.

    A text has `words`, and so many of them count. One whose values recur is a category too.
    """

    name: str
    kind: Literal["number", "category", "date", "text"]
    labels: tuple[str, ...] = ()
    span: tuple[float, float] = (-np.inf, np.inf)
    words: tuple[str, ...] = ()
    length: int = 0

    @classmethod
    def of_text(cls, name: str, values: pd.Series) -> "Feature":
        texts = as_labels(values).dropna().drop_duplicates()
        words = words_of(texts[:MOST_TEXTS])
        length = min(
            words.index.value_counts().quantile(0.98) if len(words) else 1,
            MOST_WORDS,
            MOST_CELLS // len(values),
        )
        own = cls.of(name, values, True) if len(texts) < 0.7 * values.count() else cls(name, "text")
        return replace(
            own, words=tuple(sorted(words.unique())) or ("",), length=max(int(length), 2)
        )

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
            own = [] if self.kind == "text" else [Slot(self.name, self.kind, self.labels)]
            return own + [Slot(self.name, "word")] * self.length
        parts = [Slot(f"{self.name}.{part}", "calendar", CALENDAR[part]) for part in CALENDAR]
        return [Slot(f"{self.name}.days", "number"), *parts]

    def columns(self, values: pd.Series) -> list[np.ndarray]:
        """One array for each slot."""
        if self.kind == "text":
            return self.word_codes(values)
        if self.kind == "category":
            codes, distinct = pd.factorize(values, use_na_sentinel=False)
            labels = as_labels(pd.Series(distinct)).fillna(GAP_LABEL)
            known = {label: code for code, label in enumerate(self.labels)}
            return [
                labels.map(known).fillna(UNSEEN).to_numpy(float)[codes],
                *self.word_codes(values),
            ]
        if self.kind == "number":
            return [as_numbers(values)]
        parts = values.dt.month - 1, values.dt.day_of_week, values.dt.hour
        return [as_numbers(values), *map(as_numbers, parts)]

    def word_codes(self, values: pd.Series) -> list[np.ndarray]:
        if not self.words:
            return []
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        words = words_of(as_labels(pd.Series(distinct)))
        table = np.full((self.length, len(distinct)), np.nan)
        places = words.groupby(level=0).cumcount().to_numpy()
        found = pd.Index(self.words).get_indexer(words)
        known = (places < self.length) & (found >= 0)
        table[places[known], words.index[known]] = found[known]
        return list(table[:, codes])

    def beyond(self, values: pd.Series) -> np.ndarray:
        """How far each value lies outside the training range, in lengths of that range."""
        numbers, (low, high) = as_numbers(values), self.span
        outside = np.fmax(np.fmax(low - numbers, numbers - high), 0)
        return outside / (high - low) if high > low else np.where(outside > 0, np.inf, 0)


def worded_categories(slots: tuple[Slot, ...]) -> set[str]:
    return {one.name for one in slots if one.kind == "word"} & {
        one.name for one in slots if one.kind == "category"
    }


def _folded(labels: pd.Series) -> pd.Series:
    return labels.astype("str").str.casefold()


def as_numbers(values: pd.Series) -> np.ndarray:
    """Floats; a date is its days since 1970."""
    if values.dtype.kind == "M":
        values = (values - pd.Timestamp("1970-01-01")) / pd.Timedelta(days=1)
    return values.to_numpy(float, na_value=np.nan)
