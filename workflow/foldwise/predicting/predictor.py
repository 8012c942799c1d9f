"""A model with its intervals and notes. It needs no file, so an export is one of these."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from foldwise.errors import InputError
from foldwise.evaluation.band import Band, columns_of
from foldwise.evaluation.forecast import Forecast
from foldwise.features.recipe import Recipe
from foldwise.fitting.applying import predict_rows, recipes_of
from foldwise.predicting.doubts import FAR, Doubt, doubts_on, notes_of
from foldwise.predicting.scales import require_one_scale
from foldwise.reading.column_names import locate
from foldwise.reading.conversion import conform
from foldwise.reading.frames import plain_frame
from foldwise.reading.schema import Schema


@dataclass(frozen=True, repr=False)
class Predictor:
    """`timing` has the time and the series, which an interval needs even if the model does not.

    A stored study of format 1 has no `target_range`.
    """

    pipeline: Pipeline
    band: Band
    target: str
    target_range: list[float] | None
    forecast: Forecast | None
    timing: Schema
    threads: int = 1

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`prediction`, `lower`, `upper` and `note`, on the frame's index."""
        given = as_given(frame)
        with threadpool_limits(1):  # which puts the caller's limits back
            return self.answer(given, conform(given, self.schema)).set_axis(frame.index)

    @cached_property
    def recipes(self) -> list[Recipe]:
        return recipes_of(self.pipeline)

    @cached_property
    def schema(self) -> Schema:
        fields = {field.name: field for recipe in self.recipes for field in recipe.schema.fields}
        return replace(self.recipes[0].schema, fields=tuple(fields.values()))

    def points(self, typed: pd.DataFrame) -> np.ndarray:
        return predict_rows(self.pipeline, typed, self.threads)

    def answer(self, given: pd.DataFrame, typed: pd.DataFrame) -> pd.DataFrame:
        """From the rows as they were given, and as the schema types them."""
        require_one_scale(self.recipes, self.schema, given, typed)
        predictions, band, forecast = self.points(typed), self.band, self.forecast
        doubts, beyond = doubts_on(self.recipes, given, typed, forecast.time if forecast else None)
        impossible = band.within_bounds(predictions) != predictions
        doubts.append(("outside the bounds", self.target, impossible))
        sizes = band.sizes(predictions, columns_of(self.recipes, typed) if band.trees else {})
        if band.growth and forecast:
            others = locate([one for one in forecast.columns if one not in typed], given.columns)
            timed = pd.concat([typed, conform(given, self.timing.select(others))], axis=1)
            later, leads, new = _placed_in_time(forecast, timed, band.growth.reach)
            doubts, sizes, beyond = later + doubts, sizes * band.growth(leads), np.fmax(beyond, new)
        lower, upper = self._ends(predictions, sizes, beyond)
        columns = {"prediction": predictions, "lower": lower, "upper": upper}
        return pd.DataFrame(columns | {"note": notes_of(doubts, len(typed))}, given.index)

    def _ends(self, predictions: np.ndarray, sizes: np.ndarray, beyond: np.ndarray) -> np.ndarray:
        """No out-of-fold error speaks for a row far outside the data, so any target is possible."""
        if not (seen := self.target_range):  # the intervals were learned without it
            return self.band.around(predictions, sizes)
        ends = self.band.around(predictions, sizes * (1 + np.minimum(beyond, FAR)))
        widest = np.array([np.minimum(ends[0], seen[0]), np.maximum(ends[1], seen[1])])
        return np.where(beyond > FAR, widest, ends)


def as_given(frame: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"give a DataFrame, not {type(frame).__name__}.")
    return plain_frame(frame)


def _placed_in_time(
    forecast: Forecast, typed: pd.DataFrame, reach: int
) -> tuple[list[Doubt], np.ndarray, np.ndarray]:
    """Doubts, leads, and which rows are of a new series."""
    leads, missed = forecast.leads(typed), forecast.missed_times(typed)
    doubts = [
        ("beyond the horizon", forecast.time, leads > reach),
        ("new series", str(forecast.series), np.isnan(missed)),
        ("gap in its past", str(forecast.series), missed > 0),
    ]
    return doubts, np.where(leads > 0, leads, reach), np.isnan(missed)
