"""Numbers as people write them: either decimal mark, thousands, sizes, units and durations."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.reading.cells import PADDING, READS_BOTH_WAYS, TEXT, Cells, as_str, matches
from foldwise.reading.clocks import SHORT, seconds_of
from foldwise.reading.units import CLOCK, CURRENCY, SHORT_CLOCK, size_and_unit

LARGEST_EXACT = 2.0**53

_PARTS = (
    rf"^(?P<limit>[<>]=?|[≤≥])? ?(?P<open>\()?(?P<sign>[+-])? ?(?P<before>{CURRENCY}|%)? ?"
    r"(?P<inner>[+(-])?(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][+-]?\d+)?)(?P<minus>-)?"
    r"(?P<after>[^\d()\n]{0,24}?(?:m[23]|ft2)?)(?P<close>\))?$"
)
_LOOKALIKES = str.maketrans(
    "０１２３４５６７８９．，－＋％−–’\xa0\u202f\u2009", "0123456789.,-+%--'   "
)


@dataclass
class Numerals:
    """A column's value in each row under either decimal mark; NaN where it has none.

    Unless it is plain, `dress` has a row for each spelling: its `unit`, the `size` that a word gave
    it, whether it is a `limit`, and whether it was `read`.
    """

    by_point: np.ndarray
    by_comma: np.ndarray
    mark: str = ""  # the decimal mark that the column itself proves
    doubt: str = ""  # a cell that reads both ways
    dress: pd.DataFrame | None = None


def read_plain(text: pa.ChunkedArray) -> Numerals | None:
    """The quick way, for a column that holds only bare numbers and empty cells."""
    head = [cell for cell in text[:8].to_pylist() if cell]
    mark = "," if any("," in cell for cell in head) else "."
    try:
        for cell in head:  # a cast that fails on every cell is slow
            float(cell.replace(mark, "."))
        if mark == "," and pc.any(pc.match_substring(text, ".")).as_py():
            return None
        values = _floats(text if mark == "." else pc.replace_substring(text, ",", "."))
    except ValueError:
        return None
    if any(mark in cell and not re.match(READS_BOTH_WAYS, cell) for cell in head):
        return Numerals(values, values, mark)
    marked = text.filter(pc.match_substring(text, mark))
    if not len(marked) or not matches(marked, READS_BOTH_WAYS).all():
        return Numerals(values, values, mark * bool(len(marked)))
    thousands = _floats(pc.replace_substring(text, mark, ""))
    by_point, by_comma = (values, thousands) if mark == "." else (thousands, values)
    return Numerals(by_point, by_comma, doubt=marked[0].as_py())


def _floats(text: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False)


def read_dressed(cells: Cells) -> Numerals:
    """The thorough way, once for each distinct spelling."""
    words = pc.if_else(cells.gaps, None, cells.words)
    if not pc.all(pc.string_is_ascii(cells.words)).as_py():
        words = pa.array((one and one.translate(_LOOKALIKES) for one in words.to_pylist()), TEXT)
    found = pc.extract_regex(words, _PARTS)
    part = pd.DataFrame(
        {one.name: as_str(text) for one, text in zip(found.type, found.flatten(), strict=True)}
    ).fillna("")
    sides, distinct = pd.factorize(part["before"] + "\n" + part["after"])
    dress = pd.DataFrame(
        [size_and_unit(*one.split("\n")) for one in distinct], columns=["size", "unit"]
    )
    dress = dress.take(sides).reset_index(drop=True).assign(limit=part["limit"] != "")
    # Accounts write a loss as (12) or 12-.
    opened = (part["open"] == "(") | (part["inner"] == "(")
    negative = opened | (part[["sign", "inner", "minus"]] == "-").any(axis=1)
    factors = np.where(opened == (part["close"] == ")"), np.where(negative, -1, 1), np.nan)
    factors *= np.where((part["limit"] == "<") & ~negative, 0.5, 1)
    point, comma = (
        factors * _magnitudes(found.field("digits"), mark, dress["size"]) for mark in ".,"
    )
    point[matches(words, r"(?i)^[+-]?(inf|infinity|∞)$")] = np.inf
    seconds = seconds_of(pc.if_else(np.isnan(point) & np.isnan(comma), words, None))
    if (timed := ~np.isnan(seconds)).any():
        point[timed] = comma[timed] = seconds[timed]
        dress.loc[timed, "unit"] = np.where(matches(words, SHORT)[timed], SHORT_CLOCK, CLOCK)
    by_point = np.where(np.isnan(point), comma, point)
    by_comma = np.where(np.isnan(comma), point, comma)
    doubts = (read := ~np.isnan(by_point)) & (by_point != by_comma)
    lead = cells.rows(np.isfinite(point)) - cells.rows(np.isfinite(comma))
    return Numerals(
        by_point[cells.codes],
        by_comma[cells.codes],
        mark="." if lead > 0 else "," if lead < 0 else "",
        doubt=words[int(doubts.argmax())].as_py() if doubts.any() else "",
        dress=dress.assign(read=read),
    )


def _magnitudes(digits: pa.Array, mark: str, sizes: pd.Series) -> np.ndarray:
    group = "[,' ]" if mark == "." else "[.' ]"
    # The second form is India's 12,34,567.
    whole = rf"\d+|[1-9]\d{{0,2}}({group}\d{{3}})+" + r"|[1-9]\d?(,\d\d)+,\d{3}" * (mark == ".")
    valid = matches(digits, rf"^(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?$")
    bare = pc.replace_substring_regex(pc.if_else(valid, digits, None), group, "")
    values = _floats(pc.replace_substring(bare, mark, ".")) * sizes.to_numpy(float)
    return np.where(sizes > 1, values.round(6), values)  # 1.1 million has no fraction


def marker_values(missing: Iterable[str]) -> list[float]:
    """Those of the user's markers that are numbers, also as a file of 32-bit floats has them."""
    values = []
    for marker in missing:
        with suppress(ValueError), np.errstate(over="ignore"):
            values += [value := float(marker.replace(",", ".")), float(np.float32(value))]
    return values


def narrowed(values: np.ndarray, cells: Cells | None) -> np.ndarray:
    """int64 for whole numbers with no gap. Those too long for a float are read from `cells`."""
    if not len(values) or not float(values[0]).is_integer():
        return values
    with suppress(ValueError):
        if np.abs(values).max() < LARGEST_EXACT:
            return pc.cast(pa.array(values), pa.int64()).to_numpy()
        if cells and not np.isnan(values).any():
            return pc.cast(pc.utf8_trim(cells.text, PADDING), pa.int64()).to_numpy()
    return values
