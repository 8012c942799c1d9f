"""Decide whether a column holds numbers, dates or text."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.reading import dates, numerals
from foldwise.reading.cells import TEXT, Cells, counted, matches
from foldwise.reading.findings import Finding
from foldwise.reading.schema import Kind

_CALENDAR_NAME = r"(month|mnth|mon|mo|mm|day|dd|doy|hour|hr|hh|week|wk|minute|min|year|yr|yy|age)s?"
_CALENDAR_RANGES = [(1, 12), (0, 23), (1, 24), (1, 31), (0, 59), (1, 52), (1, 53)]
_ONE = pa.scalar("1", TEXT)
_DATE_NAME = r"date|datetime|timestamp|day|dt|datum|fecha"


@dataclass
class Draft:
    """A column whose kind is known, while its decimal mark or date order may not be yet."""

    name: str
    cells: Cells | None = None
    numbers: numerals.Numerals | None = None
    moments: dates.Dates | None = None
    timestamps: pd.Series | None = None
    code_width: int = 0
    findings: list[Finding] = field(default_factory=list)

    def note(self, kind: str, rows: int, message: str, question: bool = False) -> None:
        self.findings.append(Finding(kind, self.name, int(rows), message, question))

    def setting(self, kind: Kind) -> str:
        return f"`data.types: {{{self.name}: {kind}}}`"

    def is_called(self, pattern: str) -> bool:
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", self.name)
        return any(re.fullmatch(pattern, word.lower()) for word in words)


def draft_column(name: str, cells: Cells, kind: Kind | None) -> Draft:
    """Read the cells as `kind`, or else as the kind that they turn out to be."""
    draft = Draft(name, cells)
    if kind == "text":
        return draft
    numbers = numerals.read_plain(cells)
    if numbers is None and kind != "number" and cells.could_be(dates.DATE_SHAPE):
        moments = dates.read_dates(cells)
        seasons = matches(cells.words, r"^\d{4}[-/](1[3-9]|[2-9]\d)$").any()  # such as 2012-13
        if kind == "date" or (not seasons and _is_mostly(draft, cells, moments.read, "date")):
            draft.moments = moments
            return draft
    if numbers is None and (kind or cells.could_be(r"^\PL{0,2}\pL{0,3}\PL{0,2}\pN")):
        numbers = numerals.read_dressed(cells)
    if numbers is not None and (kind or _are_quantities(draft, cells, numbers)):
        draft.numbers = numbers
        if _says_it_all(numbers):
            draft.cells = None  # frees the text, which takes more memory than the numbers
    return draft


def _says_it_all(numbers: numerals.Numerals) -> bool:
    """Whether no finding will quote the cells, and the floats hold all their digits."""
    if not numbers.plain or numbers.marked or numbers.doubt or numbers.mark == ",":
        return False
    return bool(numbers.mark) or not (np.abs(numbers.by_point) >= numerals.LARGEST_EXACT).any()


def spellings_read(cells: Cells, values: np.ndarray) -> np.ndarray:
    """Which distinct spellings gave a number."""
    read = np.zeros(len(cells.counts), bool)
    read[cells.codes] = ~np.isnan(values)
    return read


def _is_mostly(draft: Draft, cells: Cells, read: np.ndarray, kind: Kind) -> bool:
    """Whether the cells that were not read are strays, rather than the sign of a text column."""
    strays = ~read & ~cells.gaps
    good, bad = cells.rows(read), cells.rows(strays)
    if good and (bad <= good / 19 or (bad == 1 and good >= 3)):
        return True
    # Measurements take many values, and a word that recurs among them stands for a gap.
    varied = read.sum() >= 10 and read.sum() >= 4 * strays.sum()
    if varied and (bad <= good / 4 or (strays.sum() <= 3 and read.sum() >= 20)):
        return True
    if good >= bad > 0:
        draft.note(
            "typed",
            bad,
            f"'{draft.name}' is read as text: beside {counted(good, kind)} it holds "
            f"{cells.examples(strays)}. To make those gaps, set {draft.setting(kind)}.",
        )
    return False


def _are_quantities(draft: Draft, cells: Cells, numbers: numerals.Numerals) -> bool:
    values = numbers.by_point
    if numbers.plain and np.isnan(values).all():
        return not numbers.marked or bool(cells.declared_gaps.all())
    if not numbers.plain and not _is_mostly(draft, cells, spellings_read(cells, values), "number"):
        return False
    if numbers.mixed_units:
        draft.note(
            "typed",
            len(values),
            f"'{draft.name}' is read as text, since it mixes units ({numbers.unit}). Convert them "
            f"to one, or set {draft.setting('number')} to ignore them.",
            question=True,
        )
        return False
    return bool(numbers.mark or numbers.doubt or numbers.unit) or not _are_codes(
        draft, cells, values
    )


def _are_codes(draft: Draft, cells: Cells, values: np.ndarray) -> bool:
    """Digits that a number would not keep: zeros in front, or more than a float holds."""
    low, high = np.nanmin(values), np.nanmax(values)
    if low >= numerals.LARGEST_EXACT and numerals.narrowed(values, cells).dtype != np.int64:
        telling = matches(cells.words, r"^\d{16,}$")
        if not (telling | cells.gaps).all():
            return False
    elif _has_leading_zeros(cells, values) and not _counts_time(draft, values, low, high):
        telling = matches(cells.words, r"^0\d+$")
    else:
        return False
    widths = pc.unique(pc.utf8_length(cells.words.filter(matches(cells.words, r"^\d+$"))))
    draft.code_width = widths[0].as_py() if len(widths) == 1 else 0
    draft.note(
        "typed",
        cells.rows(telling),
        f"'{draft.name}' is read as text, to keep every digit of codes such as "
        f"{cells.examples(telling, 1)}. If they are quantities, set {draft.setting('number')}.",
    )
    return True


def _has_leading_zeros(cells: Cells, values: np.ndarray) -> bool:
    before_one = pc.less(cells.text, _ONE)
    if pc.sum(before_one).as_py() == np.count_nonzero(values <= 0):
        return False
    suspects = pc.and_(before_one, values > 0)
    return bool(matches(cells.text.filter(suspects), r"^\s*0\d+\s*$").any())


def _counts_time(draft: Draft, values: np.ndarray, low: float, high: float) -> bool:
    """Months, days and hours are often padded with zeros, and are numbers all the same."""
    if low < 0 or (high <= 366 and draft.is_called(_CALENDAR_NAME)):
        return True
    if draft.is_called("code|id|zip|no"):
        return False
    return (low, high) in _CALENDAR_RANGES and len(np.unique(values)) > 0.7 * high


def are_compact_dates(draft: Draft, values: np.ndarray) -> bool:
    """Whether numbers such as 20240131 are dates: by their name, or too many to be chance."""
    if not _all_within(values, dates.COMPACT_DAYS):
        return False
    days = np.unique(values[~np.isnan(values)])
    valid = not np.isnat(dates.from_numbers(days)).any()
    return valid and (len(days) > 31 or draft.is_called(_DATE_NAME))


def may_be_serial_dates(draft: Draft, values: np.ndarray) -> bool:
    return _all_within(values, dates.SERIAL_DAYS) and draft.is_called(_DATE_NAME)


def _all_within(values: np.ndarray, span: tuple[int, int]) -> bool:
    outside = (((part < span[0]) | (part > span[1])).any() for part in (values[:4], values))
    return not any(outside) and not np.isnan(values).all()
