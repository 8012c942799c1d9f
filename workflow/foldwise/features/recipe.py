"""Which features a model has, and how raw rows become them."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pandas as pd

from foldwise.errors import under_key
from foldwise.features.definitions import (
    Origin,
    Recoding,
    sources_of,
    values_of,
)
from foldwise.features.past import Past
from foldwise.features.slots import Feature, Slot
from foldwise.reading.conversion import conform
from foldwise.reading.schema import Schema


@dataclass(frozen=True, repr=False)
class Recipe:
    """Called on a DataFrame of raw columns, it gives the matrix that `slots` describes.

    Only its `past` has seen the target.
    """

    schema: Schema
    sources: list[str]
    recodings: list[Recoding]
    origins: dict[str, Origin]
    features: tuple[Feature, ...] = ()
    time: str | None = None
    past: Past | None = None

    def __repr__(self) -> str:
        return f"Recipe({len(self.origins)} features)"

    def __call__(self, raw: pd.DataFrame) -> np.ndarray:
        return self.matrix(conform(raw, self.schema))

    @property
    def slots(self) -> tuple[Slot, ...]:
        own = (slot for feature in self.features for slot in feature.slots)
        return (*own, *(self.past.slots if self.past else ()))

    def is_time(self, feature: Feature) -> bool:
        """A date, or the column that orders the rows or one that is derived from it."""
        timed = self.time in sources_of(self.origins[feature.name])
        return feature.kind == "date" or (timed and feature.kind == "number")

    @property
    def time_slots(self) -> tuple[int, ...]:
        return tuple(at for one, at in self._first_slots if self.is_time(one))

    def slots_of(self, *columns: str | None) -> tuple[int, ...]:
        """The first slot of each source column that is named; none unless all are features."""
        first = {
            one.name: at for one, at in self._first_slots if self.origins[one.name] == one.name
        }
        named = list(filter(None, columns))
        return tuple(first[name] for name in named) if first.keys() >= set(named) else ()

    @property
    def _first_slots(self) -> Iterator[tuple[Feature, int]]:
        starts = accumulate((len(feature.slots) for feature in self.features), initial=0)
        return zip(self.features, starts, strict=False)

    def values(self, typed: pd.DataFrame) -> dict[str, pd.Series]:
        """Each feature's values, recoded and derived."""
        typed = typed.copy(deep=False)
        for recoding in self.recodings:
            typed[recoding.column] = recoding.apply(typed[recoding.column])
        values = {}
        for name, origin in self.origins.items():
            with under_key(f"derive.{name}"):
                values[name] = values_of(origin, typed)
        return values

    def matrix(self, typed: pd.DataFrame) -> np.ndarray:
        values = self.values(typed)
        columns = [part for one in self.features for part in one.columns(values[one.name])]
        columns += self.past.columns(typed) if self.past else []
        return np.array(columns, dtype=float).reshape(len(columns), len(typed)).T
