"""A column as it was written, and whether it holds numbers, dates or text."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.reading import dates, labels, numerals, units
from foldwise.reading.cells import TEXT, Cells, Written, as_text, holds_numbers, matches
from foldwise.reading.findings import Finding
from foldwise.reading.schema import Kind
from foldwise.wording import counted, words

_CALENDAR_NAME = r"(month|mon|mo|mm|day|dd|doy|hour|hr|hh|week|wk|minute|min|year|yr|yy|age)s?"
_CALENDAR_RANGES = [(1, 12), (0, 23), (1, 24), (1, 31), (0, 59), (1, 52), (1, 53)]
_DATE_NAME = r"date|datetime|timestamp|day|dt|datum|fecha"
_NUMBER_SHAPE = r"^\PL{0,4}\pL{0,3}\PL{0,2}\pN"
_ONE = pa.scalar("1", TEXT)


@dataclass
class Column:
    """`written` is text, or as another reader typed it. Each way of reading it is tried once."""

    name: str
    written: Written
    missing: tuple[str, ...] = ()
    findings: list[Finding] = field(default_factory=list)
    code_width: int = 0

    def note(self, kind: str, rows: int, message: str, question: bool = False, **ways: Any) -> None:
        """Each of `ways` is a key under `data`, with a condition and the key's value for it."""
        advice = [(condition, {f"data.{key}": value}) for key, (condition, value) in ways.items()]
        self.findings.append(Finding(kind, self.name, int(rows), message, question, advice))

    def forget_text(self) -> None:
        """It takes more memory than the numbers. What other columns may ask of this one stays."""
        if self.kind == "number":
            self.written = self.written[:0]
            self.__dict__.pop("cells", None)

    def is_called(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in words(self.name))

    @cached_property
    def typed_as(self) -> Kind | None:
        if not isinstance(self.written, pd.Series):
            return None
        dtype = self.written.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            return "text"
        return (
            "number"
            if holds_numbers(dtype) or dtype.kind == "m"
            else "date"
            if dtype.kind == "M"
            else None
        )

    @cached_property
    def cells(self) -> Cells:
        return Cells(as_text(self.written), self.missing)

    @cached_property
    def plain(self) -> numerals.Numerals | None:
        if self.typed_as == "number" and self.written.dtype.kind != "m":
            values = self.written.to_numpy(np.float64, na_value=np.nan)
            return numerals.Numerals(values, values)
        return numerals.read_plain(self.cells.text) or numerals.read_plain(
            self.cells.without_gaps()
        )

    @cached_property
    def numbers(self) -> numerals.Numerals:
        return self.plain or numerals.read_dressed(self.cells)

    @cached_property
    def moments(self) -> dates.Dates:
        return dates.read_dates(self.cells)

    @cached_property
    def units(self) -> list[str]:
        """Those that its numbers are in. Lengths of time in several units are all in seconds."""
        if (dress := self.numbers.dress) is None:
            return []
        found = set(dress["unit"][dress["read"]]) - {"", *["m"] * self.is_sized}
        keys = {units.key_of(unit): unit for unit in sorted(found)}
        timed = keys.keys() <= {*units.SECONDS_IN, "m"}
        return ["s"] if timed and (len(keys) > 1 or ":" in "".join(keys)) else list(keys.values())

    @property
    def is_sized(self) -> bool:
        dress = self.numbers.dress
        return dress is not None and bool((dress["read"] & (dress["size"] > 1)).any())

    @property
    def counts_minutes(self) -> bool:
        """Whether 25:30 is minutes: by passing 24, or all hours, as 58:30 does beside 1:02:10."""
        if (dress := self.numbers.dress) is None:
            return False
        unit, hours = (
            dress["unit"].to_numpy()[self.cells.codes],
            np.floor(self.numbers.by_point / 3600),
        )
        short, full = hours[unit == units.SHORT_CLOCK], hours[unit == units.CLOCK]
        return len(short) > 0 and bool(short.max() > 24 or (len(full) and full.max() < short.min()))

    @cached_property
    def kind(self) -> Kind:
        if self.typed_as in ("text", "date"):
            return self.typed_as
        if (
            self.plain
            and np.isnan(self.plain.by_point[:1]).all()
            and np.isnan(self.plain.by_point).all()
        ):
            return "number" if self.typed_as or self.cells.declared_gaps.all() else "text"
        if not self.plain and self.cells.could_be(dates.DATE_SHAPE):
            seasons = matches(self.cells.words, r"^\d{4}[-/](1[3-9]|[2-9]\d)$").any()  # as 2012-13
            if (
                not seasons
                and not dates.are_codes(self.cells)
                and self._is_mostly(self.moments.read, "date")
            ):
                return "date"
        if not self.plain and not (self.cells.could_be(_NUMBER_SHAPE) and self._are_quantities()):
            return "text"
        if self.numbers.mark or self.numbers.doubt or self.units:
            return "number"
        return "date" if self._are_day_numbers() else "text" if self._are_codes() else "number"

    def _is_mostly(self, read: np.ndarray, kind: Kind) -> bool:
        """Whether the cells that were not read are strays, and not the sign of a text column."""
        strays = ~read & ~self.cells.gaps
        good, bad = self.cells.rows(read), self.cells.rows(strays)
        if good and (bad <= good / 19 or (bad == 1 and good >= 3)):
            return True
        # Measurements take many values, and a word that recurs among them stands for a gap.
        varied = read.sum() >= 10 and read.sum() >= 4 * strays.sum()
        if varied and (bad <= good / 4 or (strays.sum() <= 3 and read.sum() >= 20)):
            return True
        if good >= bad > 0:
            message = (
                f"'{self.name}' is read as text: beside {counted(good, kind)} it holds "
                f"{self.cells.examples(strays)}."
            )
            self.note("typed", bad, message, types=("To make those gaps", {self.name: kind}))
        return False

    def _are_quantities(self) -> bool:
        """Limits alone, such as <50K and >50K, are classes."""
        if (dress := self.numbers.dress) is None or labels.are_truths(self.cells):
            return False
        if not (dress["read"] & ~dress["limit"]).any() or not self._is_mostly(
            dress["read"].to_numpy(), "number"
        ):
            return False
        if len(self.units) > 1:
            message = (
                f"'{self.name}' is read as text, since it mixes units "
                f"({', '.join(self.units[:5])}). Convert them to one."
            )
            self.note(
                "typed",
                len(self.written),
                message,
                True,
                types=("To ignore them", {self.name: "number"}),
            )
        return len(self.units) < 2

    def _are_day_numbers(self) -> bool:
        """Numbers such as 20240131 are dates by their name, or if too many to be chance."""
        values, named = self.numbers.by_point, self.is_called(_DATE_NAME)
        if named and _all_within(values, dates.SERIAL_DAYS):
            message = f"'{self.name}' is read as numbers, which may be a spreadsheet's day numbers."
            self.note("typed", len(values), message, types=("For dates", {self.name: "date"}))
        if not _all_within(values, dates.COMPACT_DAYS):
            return False
        days = np.unique(values[~np.isnan(values)])
        return not np.isnat(dates.from_numbers(days)).any() and (len(days) > 31 or named)

    def _are_codes(self) -> bool:
        """Digits that a number would not keep: zeros in front, or more than a float holds."""
        values = self.numbers.by_point
        low, high = np.nanmin(values), np.nanmax(values)
        if self.typed_as and (high < numerals.LARGEST_EXACT or self.written.dtype.kind == "f"):
            return False
        if (
            low >= numerals.LARGEST_EXACT
            and numerals.narrowed(values, self.cells).dtype != np.int64
        ):
            telling = matches(self.cells.words, r"^\d{16,}$")
            if not (telling | self.cells.gaps).all():
                return False
        elif self._has_leading_zeros(values) and not self._counts_time(values, low, high):
            telling = matches(self.cells.words, r"^0\d+$")
        else:
            return False
        widths = pc.unique(
            pc.utf8_length(self.cells.words.filter(matches(self.cells.words, r"^\d+$")))
        )
        self.code_width = widths[0].as_py() if len(widths) == 1 else 0
        message = (
            f"'{self.name}' is read as text, to keep every digit of codes such as "
            f"{self.cells.examples(telling, 1)}."
        )
        self.note(
            "typed",
            self.cells.rows(telling),
            message,
            types=("If they are quantities", {self.name: "number"}),
        )
        return True

    def _has_leading_zeros(self, values: np.ndarray) -> bool:
        before_one = pc.less(self.cells.text, _ONE)
        if pc.sum(before_one).as_py() == np.count_nonzero(values <= 0):
            return False
        return bool(
            matches(self.cells.text.filter(pc.and_(before_one, values > 0)), r"^\s*0\d+\s*$").any()
        )

    def _counts_time(self, values: np.ndarray, low: float, high: float) -> bool:
        """Months, days and hours are often padded with zeros, and are numbers all the same."""
        if low < 0 or (high <= 366 and self.is_called(_CALENDAR_NAME)):
            return True
        filled = (low, high) in _CALENDAR_RANGES and len(np.unique(values)) > 0.7 * high
        return filled and not self.is_called("code|id|zip|no")


def _all_within(values: np.ndarray, span: tuple[int, int]) -> bool:
    return not any(((part < span[0]) | (part > span[1])).any() for part in (values[:4], values))
