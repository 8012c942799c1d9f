"""Learn each column's field from a training table."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.config.source import Reading
from foldwise.errors import InputError, suggest
from foldwise.reading import dates, labels, remarks
from foldwise.reading.cells import matches
from foldwise.reading.column import Column
from foldwise.reading.column_names import locate
from foldwise.reading.conversion import Habits, values_of
from foldwise.reading.schema import Field, Kind, Schema

MOST_YEARS = 15  # before a month, as in 17-Nov. More different numbers are days.


def type_columns(
    columns: list[Column], options: Reading, separator: str
) -> Iterator[tuple[Field, Any]]:
    """Each one's field and values. It is left with a finding for every cell that changes."""
    places = locate(list(options.types), [column.name for column in columns])
    for name in options.types.keys() - places.keys():
        raise InputError(
            f"no column '{name}'. {suggest(name, (one.name for one in columns))}", "types"
        )
    given = {places[name]: kind for name, kind in options.types.items()}
    for place, column in enumerate(columns):
        if kind := given.get(place) or (options.keep_types and (column.typed_as or "text")):
            column.kind = kind
    habits = Habits(lambda: columns, separator)
    schema = Schema((), tuple(options.missing), options.case_sensitive)
    for column in columns:
        field = _field(column, column.kind, habits, options)
        values = values_of(column, field, schema, field.decimal, field.day_first)
        if field.kind == "text":
            field = replace(field, labels=(), has_gaps=bool(values.isna().any()))
        elif values.dtype != np.int64:
            field = replace(field, whole=False)
        remarks.remark_on(column, field, values)
        yield field, values
        column.forget_text()


def _field(column: Column, kind: Kind, habits: Habits, options: Reading) -> Field:
    if kind == "text":
        known = labels.commonest(column.cells, options.case_sensitive)
        return Field(column.name, kind, code_width=column.code_width, has_gaps=True, labels=known)
    if kind == "date":
        spelled = not (column.typed_as == "date" or column.plain)
        return Field(
            column.name,
            kind,
            day_first=_day_first(column, habits, options.day_first) if spelled else None,
        )
    return Field(
        column.name,
        kind,
        whole=True,
        decimal=options.decimal or habits.mark(column),
        unit=", ".join(column.units),
        sized=column.is_sized,
        minutes_first=column.units == ["s"] and column.counts_minutes,
    )


def _day_first(column: Column, habits: Habits, given: bool | None) -> bool | None:
    """As the user says, else as this column or the others show."""
    cells, read = column.cells, column.moments
    if given is not None:
        if cells.rows(against := read.needs(not given)) > max(1, cells.rows(read.read) / 20):
            raise InputError(
                f"column '{column.name}' holds {cells.examples(against, 1)}, which cannot have the "
                f"{'day' if given else 'month'} first. Correct the dates or the key.",
                "day_first",
            )
        return given
    if read.needs(True).any() and read.needs(False).any():
        raise InputError(
            f"column '{column.name}' has the day first in {cells.examples(read.needs(True), 1)} "
            f"and the month first in {cells.examples(read.needs(False), 1)}. Correct the "
            "dates, or set `day_first` to make the few that disagree gaps.",
            "day_first",
        )
    if not (short := matches(cells.words, dates.NUMBER_AND_MONTH) & read.read).any():
        return habits.day_first(column)
    years = np.unique(read.by_month[short].astype("datetime64[Y]"))
    order = len(years) > MOST_YEARS if read.order is None else read.order
    meaning, other = ("a day, in the year 2000", "year") if order else ("a year", "day")
    message = f"In '{column.name}', the number in {cells.examples(short, 1)} is read as {meaning}."
    column.note(
        "typed",
        cells.rows(short),
        message,
        read.order is not False,
        day_first=(f"If it is a {other}", not order),
    )
    return order
