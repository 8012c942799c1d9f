"""Refuse new rows whose percentages may be on another scale than in training."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from foldwise.errors import InputError
from foldwise.features.recipe import Recipe
from foldwise.reading.column import Column
from foldwise.reading.column_names import locate
from foldwise.reading.schema import Schema

PLAINLY_PERCENT = 5  # a column that reaches this holds no fractions


def require_one_scale(
    recipes: Iterable[Recipe], schema: Schema, given: pd.DataFrame, typed: pd.DataFrame
) -> None:
    """A bare 0.12 may be 12%, as pandas and some workbooks give it, or 0.12%."""
    largest = {one.name: np.abs(one.span).max() for recipe in recipes for one in recipe.features}
    places = locate(schema.names, given.columns)
    for field in (one for one in schema.fields if one.kind == "number"):
        name, trained = field.name, largest.get(field.name, np.nan)
        if field.unit == "%" and trained >= PLAINLY_PERCENT:
            size = typed[name].abs().max()
            if 0 < size <= 1 and not Column(name, given.iloc[:, places[name]]).units:
                raise InputError(
                    f"'{name}' was in percent in training, and is {size:g} at most here, with no "
                    f"sign. That may mean {100 * size:g}% or {size:g}%. Write the sign."
                )
        elif not field.unit and trained <= 1:
            size = typed[name].abs().max()
            if size >= PLAINLY_PERCENT and Column(name, given.iloc[:, places[name]]).units == ["%"]:
                raise InputError(
                    f"'{name}' was at most 1 in training, and is {size:g}% here. If it was a "
                    f"fraction there, write {size / 100:g}."
                )
