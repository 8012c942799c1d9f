"""Refuse to predict where new rows would be read on another scale than the training rows were."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from foldwise.errors import InputError
from foldwise.features.recipe import Recipe
from foldwise.reading.column import Column
from foldwise.reading.column_names import locate
from foldwise.reading.schema import Schema
from foldwise.reading.table import read_table
from foldwise.sources.location import fetched_path, file_sha256
from foldwise.splitting.split import Split
from foldwise.store.files import FORMAT, format_of
from foldwise.store.study import StoredStudy

PLAINLY_PERCENT = 5  # a column that reaches this holds no fractions


def require_one_scale(
    stored: StoredStudy,
    recipes: Iterable[Recipe],
    schema: Schema,
    given: pd.DataFrame,
    typed: pd.DataFrame,
) -> None:
    """A bare 0.12 may be 12%, as pandas and some workbooks give it, or 0.12%."""
    largest = {one.name: np.abs(one.span).max() for recipe in recipes for one in recipe.features}
    places = locate(schema.names, given.columns)
    for field in (one for one in schema.fields if one.kind == "number"):
        name, cells = field.name, given.iloc[:, places[field.name]]
        if field.unit != "%" and cells.dtype.kind != "O":
            continue
        column, size = Column(name, cells), typed[name].abs().max()
        if _is_earlier(stored) and (column.is_sized or (column.units == ["%"] and not field.unit)):
            raise _to_rerun(stored, name)
        trained = largest.get(name, np.nan)
        if field.unit == "%" and 0 < size <= 1 and trained >= PLAINLY_PERCENT and not column.units:
            raise InputError(
                f"'{name}' was in percent in training, and is {size:g} at most here, with no sign. "
                f"That may mean {100 * size:g}% or {size:g}%. Write the sign."
            )
        if not field.unit and trained <= 1 and size >= PLAINLY_PERCENT and column.units == ["%"]:
            raise InputError(
                f"'{name}' was at most 1 in training, and is {size:g}% here. If it was a fraction "
                f"there, write {size / 100:g}."
            )


def require_same_reading(stored: StoredStudy, names: list[str]) -> None:
    """An earlier foldwise read some cells otherwise. The study's file shows it, if still there."""
    source, made = stored.study.data, stored.summary["provenance"]
    path = stored.folder.absolute().parent.parent / (fetched_path(source) or str(source.path))
    if not _is_earlier(stored) or not path.is_file() or file_sha256(path) != made["data_sha256"]:
        return
    then = Split.load(stored.folder).train
    now = read_table(path, source).frame.reindex(then.index)
    for name in names:
        if name not in now or not now[name].astype(object).equals(then[name].astype(object)):
            raise _to_rerun(stored, name)


def _is_earlier(stored: StoredStudy) -> bool:
    return format_of(stored.folder / "summary.json") < FORMAT


def _to_rerun(stored: StoredStudy, name: str) -> InputError:
    return InputError(
        f"'{name}' is read otherwise than when {stored.folder} was trained (see the changelog). "
        "Rerun the study."
    )
