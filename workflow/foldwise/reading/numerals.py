"""Numbers as people write them: either decimal mark, thousands, currencies and units."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.errors import InputError
from foldwise.reading.cells import (
    GAP_WORDS,
    PADDING,
    READS_BOTH_WAYS,
    TEXT,
    Cells,
    among,
    flags,
    matches,
)

LARGEST = float(np.finfo(np.float32).max)  # trees work in float32
LARGEST_EXACT = 2.0**53

UNITS = (
    r"[kmµμ]?g|[kcmnµμ]?m[23²³]?|[mk]?[lL]|m?s|sec|min|h|hrs?|yrs?|lbs?|oz|ft[2²]?|sqft|mi|mph|"
    r"km/h|m/s|kmpl|cc|CC|b?hp|[kM]Wh?|[khM]Pa|[kMG]?Hz|[kKMGT]B|ppm|°[CF]?"
)
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿¢]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|Rs\.?|kr\.?"
_PARTS = (
    rf"^(?P<open>\()?(?P<sign>[+-])? ?(?P<before>{_CURRENCY}|%)? ?(?P<inner>[+(-])?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][+-]?\d+)?)(?P<minus>-)?"
    rf"(?P<after> ?(?:{_CURRENCY}|[%‰]|{UNITS})| [\pL°][\pL/²³.]{{0,11}})?(?P<close>\))?$"
)
_LOOKALIKES = str.maketrans(
    "０１２３４５６７８９．，－＋％−–’\xa0\u202f\u2009", "0123456789.,-+%--'   "
)
_GAP_SPELLINGS = ["", *GAP_WORDS, "NA", "N/A", "None", "NULL", "#N/A", "\\N"]


@dataclass
class Numerals:
    """A column's value in each row under either decimal mark; NaN where it has none."""

    by_point: np.ndarray
    by_comma: np.ndarray
    mark: str = ""  # the decimal mark that the column itself proves
    doubt: str = ""  # a cell that reads both ways
    unit: str = ""
    mixed_units: bool = False
    plain: bool = True  # nothing but digits, a sign, an exponent and a decimal mark
    marked: bool = False  # some gaps are spelled out

    def values(self, mark: str) -> np.ndarray:
        return self.by_comma if mark == "," else self.by_point


def read_plain(cells: Cells) -> Numerals | None:
    """The quick way, for a column that holds only bare numbers and gaps."""
    if numerals := _cast(cells.text):
        numerals.marked = np.count_nonzero(np.isnan(numerals.by_point)) > cells.text.null_count
        return numerals
    head = (cell.strip(PADDING) for cell in cells.text[:8].to_pylist() if cell)
    if not all(re.fullmatch(r"[\d.,eE+-]*", cell) or cell in _GAP_SPELLINGS for cell in head):
        return None
    text = pc.utf8_trim(cells.text, PADDING)
    gaps = among(text, _GAP_SPELLINGS)
    if numerals := _cast(pc.if_else(gaps, None, text)):
        numerals.marked = bool(gaps.any())
    return numerals


def _cast(text: pa.ChunkedArray) -> Numerals | None:
    head = [cell for cell in text[:16].to_pylist() if cell]
    mark = "," if any("," in cell for cell in head) else "."
    try:
        # A cast that fails on every cell is slow, so a few cells go first.
        for cell in head:
            float(cell.replace(mark, "."))
        if mark == "," and pc.any(pc.match_substring(text, ".")).as_py():
            return None
        values = _floats(text if mark == "." else pc.replace_substring(text, ",", "."))
    except ValueError:
        return None
    if any(mark in cell and not re.match(READS_BOTH_WAYS, cell) for cell in head):
        return Numerals(values, values, mark)
    marked = text.filter(pc.match_substring(text, mark))
    if not len(marked):
        return Numerals(values, values)
    if not matches(marked, READS_BOTH_WAYS).all():
        return Numerals(values, values, mark)
    thousands = _floats(pc.replace_substring(text, mark, ""))
    by_point, by_comma = (values, thousands) if mark == "." else (thousands, values)
    return Numerals(by_point, by_comma, doubt=marked[0].as_py())


def _floats(text: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)


def read_dressed(cells: Cells, unit: str | None = None) -> Numerals:
    """The thorough way. With `unit`, a number in another unit is not read."""
    words = cells.words
    if not pc.all(pc.string_is_ascii(words)).as_py():
        words = pa.array((word.translate(_LOOKALIKES) for word in words.to_pylist()), TEXT)
    parts = pc.extract_regex(words, _PARTS)
    part = {field.name: text for field, text in zip(parts.type, parts.flatten(), strict=True)}
    units = pc.utf8_trim(
        pc.if_else(among(part["before"], [""]), part["after"], part["before"]), " "
    )
    factor = _signs(part)
    factor[cells.gaps] = np.nan
    if unit is not None:
        accepted = among(units, ["", unit]) if unit else matches(units, rf"^({_CURRENCY}|%|)$")
        factor[~accepted] = np.nan
    point, comma = (factor * _magnitudes(part["digits"], mark) for mark in ".,")
    point[matches(words, r"(?i)^[+-]?(inf|infinity|∞)$")] = np.inf
    by_point = np.where(np.isnan(point), comma, point)
    by_comma = np.where(np.isnan(comma), point, comma)
    read = ~np.isnan(by_point)
    doubts = read & (by_point != by_comma)
    lead = cells.rows(np.isfinite(point)) - cells.rows(np.isfinite(comma))
    seen = sorted(set(pc.unique(units.filter(read)).to_pylist()) - {"", None})
    return Numerals(
        by_point[cells.codes],
        by_comma[cells.codes],
        mark="." if lead > 0 else "," if lead < 0 else "",
        doubt=words[int(doubts.argmax())].as_py() if doubts.any() else "",
        unit=", ".join(seen[:5]),
        mixed_units=len({name.lower().removesuffix("s") for name in seen}) > 1,
        plain=False,
        marked=True,
    )


def _signs(part: dict[str, pa.Array]) -> np.ndarray:
    """Accounts write a loss as (12) or 12-."""
    opened = among(part["open"], ["("]) | among(part["inner"], ["("])
    minus = among(part["sign"], ["-"]) | among(part["inner"], ["-"]) | among(part["minus"], ["-"])
    signs = np.where(opened | minus, -1.0, 1.0)
    return np.where(opened == among(part["close"], [")"]), signs, np.nan)


def _magnitudes(digits: pa.Array, mark: str) -> np.ndarray:
    group = "[,' ]" if mark == "." else "[.' ]"
    # The second form is India's 12,34,567.
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}}"
    valid = matches(digits, rf"^(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?$")
    bare = pc.replace_substring_regex(pc.if_else(valid, digits, None), group, "")
    bare = pc.replace_substring(bare, mark, ".")
    return _floats(pc.if_else(flags(pc.less(pc.count_substring(bare, "."), 2)), bare, None))


def shared_mark(columns: Iterable[Numerals]) -> str:
    """The decimal mark that some columns prove and none contradicts."""
    marks = {column.mark for column in columns} - {""}
    return marks.pop() if len(marks) == 1 else ""


def doubtful_mark(name: str, cell: str) -> InputError:
    return InputError(
        f"'{cell}' in column '{name}' may be a fraction or thousands, and no other number "
        "settles it. Set `decimal` to the file's decimal mark, '.' or ','.",
        "decimal",
    )


def marker_values(missing: Iterable[str]) -> list[float]:
    """Those of the user's markers that are numbers."""
    values = []
    for marker in missing:
        with suppress(ValueError):
            values.append(float(marker.replace(",", ".")))
    return values


def narrowed(values: np.ndarray, cells: Cells | None = None) -> np.ndarray:
    """int64 for whole numbers with no gap. Those too long for a float are read from `cells`."""
    if not np.array_equal(values[:16], np.rint(values[:16])):
        return values
    if max(-values.min(initial=0), values.max(initial=0)) < LARGEST_EXACT:
        with suppress(ValueError):
            return pc.cast(pa.array(values), pa.int64()).to_numpy()
        return values
    if cells is not None:
        with suppress(ValueError):
            return pc.cast(pc.utf8_trim(cells.text, PADDING), pa.int64()).to_numpy()
    return values
