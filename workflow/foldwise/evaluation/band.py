"""A model's prediction intervals, as they are stored and applied."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldwise.evaluation.leads import Growth
from foldwise.features.recipe import Recipe

TREES_FILE = "error_size.txt"
Columns = dict[str, np.ndarray]


def columns_of(recipes: Iterable[Recipe], typed: pd.DataFrame) -> Columns:
    """Each slot of these recipes, by its name."""
    columns: Columns = {}
    for recipe in recipes:
        if any(slot.name not in columns and slot.kind != "word" for slot in recipe.slots):
            own = zip(recipe.slots, recipe.matrix(typed).T, strict=True)
            columns = {slot.name: one for slot, one in own if slot.kind != "word"} | columns
    return columns


@dataclass(frozen=True)
class Band:
    """An interval is the prediction plus `low` to `high` times the row's expected size of error.

    That size is (|prediction| + offset) ** power, times what the `trees` make of the prediction and
    the `columns`. Between the predictions in `knots`, `low` and `high` are interpolated.

    It keeps to the bounds `least` and `most`. Where many targets are exactly at one, it reaches
    that bound for predictions under `least_until`, or over `most_from`. In time, the size
    is also multiplied by the `growth` at the row's lead.
    """

    low: list[float]
    high: list[float]
    knots: list[float] = field(default_factory=lambda: [0.0])
    power: float = 0.0
    offset: float = 0.0
    columns: list[str] = field(default_factory=list)
    trees: str = ""  # a LightGBM model as text, which any later version reads
    least: float | None = None
    most: float | None = None
    least_until: float | None = None
    most_from: float | None = None
    growth: Growth | None = None

    @property
    def kind(self) -> str:
        """What the width follows."""
        if self.trees:
            return "features"
        return "prediction" if self.power or len(self.knots) > 1 else "constant"

    def described(self) -> dict[str, Any]:
        """For the summary. The trees are in a file of their own."""
        return {name: value for name, value in asdict(self).items() if name != "trees"}

    @classmethod
    def stored(cls, described: dict[str, Any], folder: Path) -> "Band":
        trees = (folder / TREES_FILE).read_text() if described.get("columns") else ""
        growth = described.get("growth") and Growth(**described["growth"])
        return replace(cls(**described, trees=trees), growth=growth)

    @cached_property
    def _booster(self) -> Any:
        from lightgbm import Booster

        return Booster(model_str=self.trees)

    def sizes(self, predictions: np.ndarray, columns: Columns) -> np.ndarray:
        predictions = self.within_bounds(predictions)
        sizes = (np.abs(predictions) + self.offset) ** self.power
        if self.trees and len(predictions):
            inputs = inputs_of(predictions, columns, self.columns)
            sizes *= self._booster.predict(inputs, num_threads=1)
        return sizes

    def around(self, predictions: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """The lower and the upper ends."""
        predictions = self.within_bounds(predictions)
        sides = [np.interp(predictions, self.knots, side) for side in (self.low, self.high)]
        ends = self.within_bounds(predictions + np.array(sides) * sizes)
        if self.least_until is not None:
            ends[0, predictions <= self.least_until] = self.least
        if self.most_from is not None:
            ends[1, predictions >= self.most_from] = self.most
        return ends

    def allowing(self, targets: list[float]) -> "Band":
        """Without a bound that one of these has crossed."""
        band = self
        if self.least is not None and min(targets, default=np.inf) < self.least:
            band = replace(band, least=None, least_until=None)
        if self.most is not None and max(targets, default=-np.inf) > self.most:
            band = replace(band, most=None, most_from=None)
        return band

    def within_bounds(self, ends: np.ndarray) -> np.ndarray:
        least, most = self.least, self.most
        return ends.clip(-np.inf if least is None else least, np.inf if most is None else most)


def inputs_of(predictions: np.ndarray, columns: Columns, names: list[str]) -> np.ndarray:
    return np.column_stack([predictions, *(columns[name] for name in names)])
