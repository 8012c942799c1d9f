"""A column of cells as text, and its distinct spellings, on which all slow work is done."""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import is_numeric_dtype

Written: TypeAlias = pd.Series | pa.ChunkedArray  # as typed by another reader, or as text

TEXT = pa.large_string()
PADDING = " \t\r\n\0\x1a\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
SHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")

# Gaps among numbers and dates. Among labels they are labels: no alley, Namibia.
GAP_WORDS = frozenset(
    {"na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat", "none", "null", "(null)", "nil", "\\n"}
    | {"missing", "unknown", "nd", "n.d.", "?", "??", "-", "--", "---", "–", "—", ".", "..", "..."}
)

# 1.234 and 1,234 are a fraction in one country and a whole number in the next.
READS_BOTH_WAYS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


def tidy(text: str) -> str:
    """Text without outer spaces, and with each accent stored in one way."""
    return unicodedata.normalize("NFC", text.strip(PADDING))


def spell(value: Any) -> str | None:
    """A typed value as the text that reads back as that value, or None for a gap."""
    if isinstance(value, str):
        return value or None
    if isinstance(value, float | np.floating):
        return _spell_float(float(value))
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)


def _spell_float(value: float) -> str | None:
    if value != value:
        return None
    text = repr(value).removesuffix(".0")
    # A fourth decimal keeps 1.234 from being taken for a thousand.
    return text + "0" if text[-4:-3] == "." and re.match(READS_BOTH_WAYS, text) else text


def holds_numbers(dtype: Any) -> bool:
    return is_numeric_dtype(dtype) and dtype.kind not in "bc"


def as_text(column: Any) -> pa.ChunkedArray:
    """Any column as text cells."""
    if isinstance(column, pa.ChunkedArray):
        return column
    if isinstance(column.dtype, pd.StringDtype):
        return pa.chunked_array(pa.array(column)).cast(TEXT)
    if column.dtype == object:
        return pa.chunked_array([pa.array(map(spell, column), TEXT)])
    codes, values = pd.factorize(column)
    spelled = pa.array(map(spell, values), TEXT)
    return pa.chunked_array([spelled.take(pa.array(codes, mask=codes < 0))])


def as_str(text: pa.Array | pa.ChunkedArray) -> Any:
    """Text cells as a pandas `str` array, without a copy."""
    return pd.arrays.ArrowStringArray(text, dtype=pd.StringDtype("pyarrow", na_value=np.nan))


def flags(truths: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Arrow's three-valued truths as numpy's two."""
    return pc.fill_null(truths, False).to_numpy(zero_copy_only=False)


def among(text: pa.Array | pa.ChunkedArray, words: Iterable[str]) -> np.ndarray:
    return flags(pc.is_in(text, pa.array(list(words), TEXT)))


def matches(text: pa.Array | pa.ChunkedArray, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(text, pattern))


def quoted(words: Iterable[object], most: int = 3) -> str:
    """The first few words, for a message."""
    listed = list(words)
    shown = ", ".join(f"'{' '.join(str(word).split())[:40]}'" for word in listed[:most])
    return shown + (", ..." if len(listed) > most > 1 else "")


@dataclass
class Cells:
    """One column as written. `missing` holds the user's own markers of a gap."""

    text: pa.ChunkedArray
    missing: tuple[str, ...] = ()

    @cached_property
    def _encoded(self) -> pa.DictionaryArray:
        return pc.dictionary_encode(self.text.combine_chunks(), null_encoding="encode")

    @cached_property
    def codes(self) -> np.ndarray:
        """For each row, the position of its spelling in `written` and `words`."""
        return self._encoded.indices.to_numpy()

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.written))

    @property
    def written(self) -> pa.Array:
        return self._encoded.dictionary

    @cached_property
    def words(self) -> pa.Array:
        """The distinct spellings, tidied."""
        words = pc.utf8_trim(pc.fill_null(self.written, ""), PADDING)
        if pc.all(pc.string_is_ascii(words)).as_py():
            return words
        return pa.array(map(tidy, words.to_pylist()), TEXT)

    @cached_property
    def blank(self) -> np.ndarray:
        return among(self.words, [""])

    @cached_property
    def declared_gaps(self) -> np.ndarray:
        """Which spellings are a gap in a column of any kind."""
        markers = ["", *SHEET_ERRORS, *self.missing]
        return among(pc.utf8_lower(self.words), (tidy(word).lower() for word in markers))

    @cached_property
    def gaps(self) -> np.ndarray:
        """Which spellings are a gap among numbers or dates."""
        return self.declared_gaps | among(pc.utf8_lower(self.words), GAP_WORDS)

    def without_gaps(self) -> pa.ChunkedArray:
        """The cells, trimmed, with null for the usual spellings of a gap."""
        text = pc.utf8_trim(self.text, PADDING)
        return pc.if_else(
            among(text, ["", *GAP_WORDS, "NA", "N/A", "None", "NULL", "#N/A"]), None, text
        )

    def could_be(self, pattern: str) -> bool:
        """A quick look at some spellings, which spares free text the full work."""
        filled = np.flatnonzero(~self.gaps)
        found = matches(self.words.take(filled[:: len(filled) // 200 + 1]), pattern)
        return bool(found.any()) and (len(found) < 50 or found.mean() > 0.25)

    def rows(self, which: np.ndarray) -> int:
        return int(self.counts[which].sum())

    def examples(self, which: np.ndarray, most: int = 3) -> str:
        return quoted(self.words.take(np.flatnonzero(which)[: most + 1]).to_pylist(), most)
