"""What each column was in training, and how to make other rows the same."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from foldwise.errors import InputError, suggest
from foldwise.reading import dates, labels, numerals
from foldwise.reading.cells import Cells, as_str, as_text
from foldwise.reading.column_names import locate

Kind = Literal["number", "text", "date"]


@dataclass(frozen=True)
class Field:
    """One column's kind, and how the training file spelled it."""

    name: str
    kind: Kind
    unnamed: bool = False
    whole: bool = False  # int64
    decimal: str = ""
    unit: str = ""
    day_first: bool | None = None
    code_width: int = 0  # of codes that are padded with zeros
    has_gaps: bool = False
    labels: tuple[str, ...] = ()  # most frequent first


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    missing: tuple[str, ...] = ()
    case_sensitive: bool = False

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    @property
    def kinds(self) -> dict[str, Kind]:
        return {field.name: field.kind for field in self.fields}

    @property
    def unnamed(self) -> list[str]:
        return [field.name for field in self.fields if field.unnamed]

    def select(self, names: Iterable[str]) -> Self:
        """Only these columns, in the table's order."""
        kept = set(names)
        return replace(self, fields=tuple(field for field in self.fields if field.name in kept))

    def learn_labels(self, frame: pd.DataFrame) -> Self:
        """A copy that knows how these rows spell their categories."""
        fields = (
            replace(field, labels=_by_frequency(frame[field.name]))
            if field.kind == "text" and field.name in frame
            else field
            for field in self.fields
        )
        return replace(self, fields=tuple(fields))

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        saved = json.loads(text)
        fields = (Field(**field | {"labels": tuple(field["labels"])}) for field in saved["fields"])
        return cls(tuple(fields), tuple(saved["missing"]), saved["case_sensitive"])


def _by_frequency(column: pd.Series) -> tuple[str, ...]:
    return tuple(column.value_counts().index.astype(str).tolist())


def holds_numbers(dtype: Any) -> bool:
    return is_numeric_dtype(dtype) and not is_bool_dtype(dtype) and dtype.kind != "c"


def conform(frame: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """The schema's columns, typed as in training. A cell that cannot be read becomes a gap."""
    chosen = _choose(frame, schema.names)
    source = _Source(frame, chosen, schema)
    changed = {field.name: source.convert(field) for field in _unsettled(chosen, schema)}
    if len(changed) == len(schema.fields):
        return pd.DataFrame(changed, index=frame.index, copy=False)
    if len(changed) > 50:  # setting columns one by one would cost the square of their number
        return pd.DataFrame(dict(chosen.items()) | changed, index=frame.index, copy=False)
    for name, values in changed.items():
        chosen[name] = values
    return chosen


def _choose(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise InputError("the rows need column names. Pass a pandas DataFrame.")
    header = frame.columns.tolist()
    if header == names:
        return frame.copy(deep=False)
    places = locate(names, header)
    if absent := [name for name in names if name not in places]:
        spare = [str(header[place]) for place in sorted({*range(len(header))} - {*places.values()})]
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
        unusable = _unusable(frame.iloc[:, places].to_numpy(), schema.missing).any(axis=0)
        yield from (schema.fields[place] for place in np.compress(unusable, places))


def _unusable(values: np.ndarray, missing: tuple[str, ...]) -> np.ndarray:
    unusable = (values > numerals.LARGEST) | (values < -numerals.LARGEST)
    return unusable | np.isin(values, numerals.marker_values(missing)) if missing else unusable


@dataclass
class _Source:
    """Rows to conform. Their own spelling counts first, and the schema settles the rest."""

    everything: pd.DataFrame
    chosen: pd.DataFrame
    schema: Schema

    def convert(self, field: Field) -> Any:
        column = self.chosen[field.name]
        readers = {"number": self._numbers, "date": self._dates, "text": self._labels}
        return readers[field.kind](column, field)

    def _cells(self, column: pd.Series) -> Cells:
        return Cells(as_text(column), self.schema.missing)

    @cached_property
    def _samples(self) -> list[Cells]:
        """Some cells of each column that may show how this table writes numbers or dates."""
        labelled = [field.name for field in self.schema.fields if field.kind == "text"]
        skipped = set(locate(labelled, self.everything.columns).values())
        rows = self.everything.iloc[:: len(self.everything) // 1000 + 1]
        return [
            self._cells(column)
            for place, (_, column) in enumerate(rows.items())
            if place not in skipped and not is_numeric_dtype(column)
        ]

    @cached_property
    def _mark(self) -> str:
        return numerals.shared_mark(
            numerals.read_plain(cells) or numerals.read_dressed(cells, "")
            for cells in self._samples
        )

    @cached_property
    def _order(self) -> bool | None:
        dated = (cells for cells in self._samples if cells.could_be(dates.DATE_SHAPE))
        return dates.shared_order(map(dates.read_dates, dated))

    def _numbers(self, column: pd.Series, field: Field) -> np.ndarray:
        if is_numeric_dtype(column):
            cells, values = None, column.to_numpy(np.float64, na_value=np.nan)
        else:
            cells = self._cells(column)
            read = numerals.read_plain(cells) or numerals.read_dressed(cells, field.unit)
            mark = (read.mark or self._mark or field.decimal) if read.doubt else "."
            if not mark and "," in read.doubt:
                raise numerals.doubtful_mark(field.name, read.doubt)
            values = read.values(mark)
        if (unusable := _unusable(values, self.schema.missing)).any():
            values = np.where(unusable, np.nan, values)
        values = numerals.narrowed(values, cells) if field.whole else values
        return np.require(values, requirements="W")  # Arrow's arrays are read-only

    def _dates(self, column: pd.Series, field: Field) -> np.ndarray:
        if is_datetime64_any_dtype(column):
            return dates.naive(column)
        cells = self._cells(column)
        read = dates.read_dates(cells)
        order = read.order
        if order is None and (read.doubts | read.needs(True)).any():
            order = field.day_first if self._order is None else self._order
            if order is None:
                raise dates.doubtful_order(field.name, cells, read)
        moments = read.values(order)[cells.codes]
        if (read.read | cells.gaps).all():
            return moments
        numbers = numerals.read_dressed(cells, "").by_point
        return np.where(np.isnat(moments), dates.from_numbers(numbers), moments)

    def _labels(self, column: pd.Series, field: Field) -> Any:
        cells = self._cells(column)
        spelled = labels.distinct_labels(cells)
        if field.code_width:
            spelled = labels.pad_codes(spelled, field.code_width)
        if holds_numbers(column.dtype):
            spelled = labels.respell_numbers(spelled, field.labels)
        spelled = labels.respell(spelled, field.labels, self.schema.case_sensitive)
        if cells.text.null_count and not field.has_gaps:
            lost = next((label for label in field.labels if label in labels.LOST_BY_PANDAS), None)
            spelled = pc.if_else(cells.written.is_null(), pa.scalar(lost, spelled.type), spelled)
        return as_str(cells.text if spelled.equals(cells.written) else spelled.take(cells.codes))
