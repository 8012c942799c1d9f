"""From a column as written to its values, by its field: one way for training and for new rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.config.expression import LARGEST
from foldwise.errors import InputError, suggest
from foldwise.reading import dates, labels, numerals, units
from foldwise.reading.cells import as_str
from foldwise.reading.column import Column
from foldwise.reading.column_names import locate
from foldwise.reading.frames import with_index
from foldwise.reading.schema import Field, Schema


@dataclass
class Habits:
    """How a file as a whole writes numbers and dates, where a column does not show it."""

    columns: Callable[[], Iterable[Column]]
    separator: str = ""

    @cached_property
    def _marks(self) -> set[str]:
        return {one.numbers.mark for one in self.columns() if one.kind == "number"} - {""}

    def mark(self, column: Column, usual: str = "") -> str:
        """`usual` is the training file's."""
        if column.numbers.mark or not (doubt := column.numbers.doubt):
            return column.numbers.mark or usual
        mark = "".join(self._marks) if len(self._marks) == 1 else usual
        if (
            not mark
            and self.separator != ","
            and ("," in doubt or self.separator == ";" or self._marks)
        ):
            raise InputError(
                f"'{doubt}' in column '{column.name}' may be a fraction or thousands, and no other "
                "number settles it. Set `decimal` to the file's decimal mark, '.' or ','.",
                "decimal",
            )
        return mark or "."

    @cached_property
    def _orders(self) -> set[bool | None]:
        dated = (
            one for one in self.columns() if one.kind == "date" and not (one.typed_as or one.plain)
        )
        return {one.moments.order for one in dated} - {None}

    def day_first(self, column: Column, usual: bool | None = None) -> bool | None:
        read = column.moments
        if read.order is not None or not (read.doubts | read.needs(True)).any():
            return read.order
        order = next(iter(self._orders)) if len(self._orders) == 1 else usual
        if order is None:
            raise InputError(
                f"the dates in column '{column.name}', such as "
                f"{column.cells.examples(read.doubts, 1)}, "
                "read both as day/month and as month/day. Set `day_first` to true or false.",
                "day_first",
            )
        return order


def numbers_of(column: Column, field: Field, mark: str) -> np.ndarray:
    """Before those that cannot be used become gaps."""
    values = column.numbers.by_comma if mark == "," else column.numbers.by_point
    if (dress := column.numbers.dress) is None:
        return values
    factors = {unit: units.factor(unit, field.unit) for unit in dress["unit"].unique()}
    factors |= {"m": 1e6} if field.sized and field.unit != "m" else {}
    if units.SHORT_CLOCK in factors and (field.minutes_first or column.counts_minutes):
        factors[units.SHORT_CLOCK] /= 60
    if column.typed_as and not field.unit:  # a duration, for a column that held its seconds
        factors[units.CLOCK] = 1
    values = values * dress["unit"].map(factors).to_numpy(float)[column.cells.codes]
    if not field.labels:
        return values
    truths = pd.Series(as_str(column.cells.words)).str.lower().map(labels.TRUTHS)
    return np.where(np.isnan(values), truths.to_numpy(float)[column.cells.codes], values)


def unusable(values: np.ndarray, missing: tuple[str, ...]) -> np.ndarray:
    beyond = np.abs(values) > LARGEST
    return beyond | np.isin(values, numerals.marker_values(missing)) if missing else beyond


def values_of(
    column: Column, field: Field, schema: Schema, mark: str, day_first: bool | None
) -> Any:
    """A cell that cannot be read becomes a gap."""
    if field.kind == "text":
        return _labels(column, field, schema.case_sensitive)
    if field.kind == "date" and column.typed_as == "date":
        written = column.written
        return (written.dt.tz_convert(None) if written.dt.tz else written).to_numpy(dates.MOMENT)
    if field.kind == "date":
        moments = np.full(len(column.written), "NaT", dates.MOMENT)
        if not column.plain:
            moments = column.moments.values(day_first)[column.cells.codes]
        if column.plain or not (column.moments.read | column.cells.gaps).all():
            numbers = column.numbers.by_point
            numbers = np.where(unusable(numbers, schema.missing), np.nan, numbers)
            moments = np.where(np.isnat(moments), dates.from_numbers(numbers), moments)
        return moments
    values = numbers_of(column, field, mark)
    if (gaps := unusable(values, schema.missing)).any():
        values = np.where(gaps, np.nan, values)
    if field.whole:
        exact = not column.typed_as or (
            column.written.dtype.kind in "iu"
            and np.abs(values).max(initial=0) >= numerals.LARGEST_EXACT
        )
        values = numerals.narrowed(values, column.cells if exact else None)
    return values


def _labels(column: Column, field: Field, case_sensitive: bool) -> Any:
    cells = column.cells
    spelled = labels.respell(labels.distinct_labels(cells), field, case_sensitive)
    if cells.text.null_count and not field.has_gaps:
        lost = next((label for label in field.labels if label in labels.LOST_BY_PANDAS), None)
        spelled = pc.if_else(cells.written.is_null(), pa.scalar(lost, spelled.type), spelled)
    return as_str(cells.text if spelled.equals(cells.written) else spelled.take(cells.codes))


def conform(frame: pd.DataFrame, schema: Schema, separator: str = "") -> pd.DataFrame:
    """The schema's columns, typed as in training. The rows' own spelling counts first."""
    chosen = _choose(frame, schema.names)

    def samples() -> Iterator[Column]:
        labelled = locate([one.name for one in schema.fields if one.kind == "text"], frame.columns)
        for place, (name, cells) in enumerate(frame.iloc[:: len(frame) // 1000 + 1].items()):
            if place not in labelled.values():
                yield Column(str(name), cells, schema.missing)

    habits, changed = Habits(samples, separator), {}
    for field in _unsettled(chosen, schema):
        column = Column(field.name, chosen[field.name], schema.missing)
        mark = habits.mark(column, field.decimal) if field.kind == "number" else ""
        spelled = field.kind == "date" and column.typed_as != "date" and not column.plain
        order = habits.day_first(column, field.day_first) if spelled else None
        changed[field.name] = values_of(column, field, schema, mark, order)
    # Setting columns one by one would cost the square of their number.
    return pd.DataFrame(dict(chosen.items()) | changed, index=frame.index) if changed else chosen


def _choose(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise InputError("the rows need column names. Pass a pandas DataFrame.")
    if frame.columns.tolist() == names:
        return frame.copy(deep=False)
    if len(places := locate(names, frame.columns)) < len(names):
        frame = with_index(frame).set_axis(frame.index)
        places = locate(names, frame.columns)
    if absent := [name for name in names if name not in places]:
        spare = [
            str(name) for place, name in enumerate(frame.columns) if place not in places.values()
        ]
        more = f" (and {len(absent) - 1} more)" if len(absent) > 1 else ""
        advice = suggest(absent[0], spare) if spare else "Add it, with empty cells if need be."
        raise InputError(f"no column '{absent[0]}'{more}, which the model needs. {advice}")
    return frame.iloc[:, [places[name] for name in names]].set_axis(names, axis=1)


def _unsettled(frame: pd.DataFrame, schema: Schema) -> Iterator[Field]:
    """The columns that need work. Typed numbers are checked many columns at a time."""
    typed = []
    for place, (field, dtype) in enumerate(zip(schema.fields, frame.dtypes, strict=True)):
        if field.kind == "number" and dtype == (np.int64 if field.whole else np.float64):
            typed.append(place)
        elif field.kind != "date" or dtype != dates.MOMENT:
            yield field
    step = 1 + 250_000 // (len(frame) + 1)
    for start in range(0, len(typed), step):
        places = typed[start : start + step]
        gaps = unusable(frame.iloc[:, places].to_numpy(), schema.missing).any(axis=0)
        yield from (schema.fields[place] for place in np.compress(gaps, places))
