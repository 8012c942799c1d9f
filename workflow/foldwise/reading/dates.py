"""Dates in their usual spellings, with one order of day and month for a whole column."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.errors import InputError
from foldwise.reading.cells import Cells, among, as_str, matches

MOMENT = "datetime64[us]"
SERIAL_DAYS = (10_000, 80_000)  # a spreadsheet's numbers for 1927 to 2119
COMPACT_DAYS = (19000101, 21001231)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# Narrow enough to leave out version numbers such as 1.2.10, and ranges such as 10-12.
DATE_SHAPE = (
    r"(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\. ?\d\d?\. ?\d{4}"
    r"|\d\d\.\d\d\.\d\d|\d{4}[-/]\d\d$|\d\d?/\d{4}$|\d{8}T\d+|\d{4}年\d\d?月\d\d?日)($|[ T,Z+])"
    rf"|^(\pL+,? )?(\d{{1,4}}(st|nd|rd|th)?[-/. ]*)?{_MONTH}[a-z]*[-/., ]*\d\d?"
)
SHORT_YEAR = r"^(\d\d?[-/. ](\d\d?|\pL+)[-/. ]|\pL+-)\d\d($|[ T])"
_PARTS = (
    r"^(?P<day>.*?)(?:(?:,? +(?:at )?|t)(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?|\d{6})"
    r" ?(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?P<zone>[+-]\d\d(?::?\d\d)?)?)?$"
)
_REWRITES = (
    (r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", ""),
    (r"(\d)(st|nd|rd|th)\b", r"\1"),
    (rf"^({_MONTH}[a-z]*-\d\d)$", r"1 \1"),  # a spreadsheet's Jan-24 is a month and a year
    (rf"({_MONTH})[a-z]*", r" \1 "),
    (r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3"),
    (r"[-/.,年月日 ]+", " "),
    (r"^ | $", ""),
)
_SETTLED = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
_MONTHS = ("%b %Y", "%Y %b", "%Y %m", "%m %Y")


@dataclass
class Dates:
    """The moment that each distinct spelling means under either order; NaT where none."""

    by_day: np.ndarray
    by_month: np.ndarray
    zoned: bool = False

    def values(self, day_first: bool | None) -> np.ndarray:
        return self.by_day if day_first else self.by_month

    @property
    def read(self) -> np.ndarray:
        return ~np.isnat(self.by_day) | ~np.isnat(self.by_month)

    @property
    def doubts(self) -> np.ndarray:
        return (self.by_day < self.by_month) | (self.by_day > self.by_month)

    def needs(self, day_first: bool) -> np.ndarray:
        """Which spellings read in this order only."""
        return self.read & np.isnat(self.values(not day_first))

    @property
    def order(self) -> bool | None:
        """Whether the day is first, as far as the column itself shows."""
        lead = self.needs(True).sum() - self.needs(False).sum()
        return bool(lead > 0) if lead else None


def read_dates(cells: Cells) -> Dates:
    words = pc.if_else(cells.gaps, None, cells.words)
    with suppress(ValueError):
        pc.cast(words[:16], pa.timestamp("us"))  # a cast that fails on every cell is slow
        moments = pc.cast(words, pa.timestamp("us")).to_numpy(zero_copy_only=False)
        return Dates(moments, moments)
    shaped = pc.utf8_lower(pc.if_else(matches(words, DATE_SHAPE), words, None))
    day, clock, half, zone = pc.extract_regex(shaped, _PARTS).flatten()
    time = _time_of_day(clock, half) - _offsets(zone)
    by_day, by_month = _days(day)
    return Dates(by_day + time, by_month + time, zoned=bool(matches(zone, "[1-9]").any()))


def _days(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    encoded = pc.dictionary_encode(text, null_encoding="encode")
    days = encoded.dictionary
    for pattern, replacement in _REWRITES:
        days = pc.replace_substring_regex(days, pattern, replacement)
    codes = encoded.indices.to_numpy()
    by_day = _parse(days, ("%d %m %Y", "%d %m %y", *_SETTLED, *_MONTHS))
    by_month = _parse(days, ("%m %d %Y", "%m %d %y", *_SETTLED, *_MONTHS))
    return by_day[codes], by_month[codes]


def _parse(text: pa.Array, layouts: Iterable[str]) -> np.ndarray:
    """Each cell by the first layout that fits it."""
    cells = as_str(text)
    moments = np.full(len(cells), "NaT", MOMENT)
    for layout in layouts:
        if not (left := np.isnat(moments) & ~cells.isna()).any():
            break
        moments[left] = pd.to_datetime(cells[left], format=layout, errors="coerce").to_numpy(MOMENT)
    return moments


def _time_of_day(clock: pa.Array, half: pa.Array) -> np.ndarray:
    pattern = r"^(?P<h>\d\d?)[:.]?(?P<m>\d\d)[:.]?(?P<s>\d\d(?:\.\d+)?)?$"
    hours, minutes, seconds = _fields(pc.replace_substring(clock, ",", "."), pattern)
    hours = np.where(among(half, ["am", "pm"]), hours % 12 + 12 * among(half, ["pm"]), hours)
    valid = (hours <= 24) & (minutes < 60) & (seconds < 61)
    return _duration(np.where(valid, hours * 3600 + minutes * 60 + seconds, np.nan))


def _offsets(zone: pa.Array) -> np.ndarray:
    hours, minutes = _fields(zone, r"(?P<h>\d\d):?(?P<m>\d\d)?")
    return _duration(np.where(matches(zone, "^-"), -60, 60) * (hours * 60 + minutes))


def _fields(text: pa.Array, pattern: str) -> list[np.ndarray]:
    """The numbers that the pattern's groups match, and 0 for those that are absent."""
    groups = pc.extract_regex(text, pattern).flatten()
    padded = (pc.utf8_lpad(pc.fill_null(group, ""), 1, "0") for group in groups)
    return [pc.cast(group, pa.float64()).to_numpy() for group in padded]


def _duration(seconds: np.ndarray) -> np.ndarray:
    return np.rint(seconds * 1e6).astype("timedelta64[us]")


def from_numbers(values: np.ndarray) -> np.ndarray:
    """The dates behind numbers such as 20240131, or a spreadsheet's 45322."""
    serial = (values >= SERIAL_DAYS[0]) & (values <= SERIAL_DAYS[1])
    seconds = np.rint(np.where(serial, values, np.nan) * 86_400)
    moments = np.datetime64("1899-12-30", "us") + _duration(seconds)
    compact = (values >= COMPACT_DAYS[0]) & (values <= COMPACT_DAYS[1])
    compact &= values == np.rint(values)
    days, codes = np.unique(values[compact].astype(np.int64), return_inverse=True)
    moments[compact] = _parse(pa.array(days).cast(pa.large_string()), ["%Y%m%d"])[codes]
    return moments


def naive(column: pd.Series) -> np.ndarray:
    """A column of timestamps without its time zone, in UTC if it had one."""
    return (column.dt.tz_convert(None) if column.dt.tz else column).to_numpy(MOMENT)


def shared_order(columns: Iterable[Dates]) -> bool | None:
    """The order that some columns show and none contradicts."""
    orders = {column.order for column in columns} - {None}
    return orders.pop() if len(orders) == 1 else None


def settle_order(
    name: str, cells: Cells, dates: Dates, given: bool | None, elsewhere: bool | None
) -> bool | None:
    """Whether the day is first: as the user says, else as this column or the others show."""
    if given is not None:
        against = dates.needs(not given)
        if cells.rows(against) > max(1, cells.rows(dates.read) / 20):
            raise InputError(
                f"column '{name}' holds {cells.examples(against, 1)}, which cannot have the "
                f"{'day' if given else 'month'} first. Correct the dates or the key.",
                "day_first",
            )
        return given
    if dates.needs(True).any() and dates.needs(False).any():
        raise InputError(
            f"column '{name}' has the day first in {cells.examples(dates.needs(True), 1)} and "
            f"the month first in {cells.examples(dates.needs(False), 1)}. Correct the dates, or "
            "set `day_first` to make the few that disagree gaps.",
            "day_first",
        )
    order = elsewhere if dates.order is None else dates.order
    if order is None and dates.doubts.any():
        raise doubtful_order(name, cells, dates)
    return order


def doubtful_order(name: str, cells: Cells, dates: Dates) -> InputError:
    return InputError(
        f"the dates in column '{name}', such as {cells.examples(dates.doubts, 1)}, read both as "
        "day/month and as month/day. Set `day_first` to true or false.",
        "day_first",
    )
