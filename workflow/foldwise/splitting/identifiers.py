"""Columns that name a row and say nothing about it: row numbers, keys, names and hashes."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from foldwise.audit.names import (
    CALENDAR_YEARS,
    MEASUREMENTS,
    MOMENTS,
    PERIODS,
    mentions,
    says_key,
)
from foldwise.audit.sample import is_number, is_whole
from foldwise.reading.findings import Finding

ALMOST_ALL = 0.9
GLANCE_ROWS = 2000
# With fewer rows than these, an ordinary column can be unique, or count up, by chance or design.
FEWEST_LABELS = 8
FEWEST_COUNTED_FIRST = 20
FEWEST_COUNTED = 100
BLANK_HEADER = re.compile(r"column_\d+|Unnamed: ?\d+(\.\d+)*|__index_level_\d+__|\.\.\.1")


def find_identifiers(frame: pd.DataFrame, spared: Collection[str]) -> list[Finding]:
    """A finding for each identifier. The values of `spared` columns are never read."""
    row_labels = _row_label_headers(list(frame.columns))
    findings = []
    for position, name in enumerate(frame.columns):
        if name in spared:
            continue
        column = frame[name]
        named_as_key = says_key(name) or (name in row_labels and not _holds_years(column))
        if reason := _reason(column, named_as_key, is_first=position == 0):
            message = f"'{name}' {reason}, so it is left out as an identifier."
            advice = [("To use it too", {"features.keep": [name]})]
            findings.append(Finding("identifier", name, len(frame), message, advice=advice))
    return findings


def _row_label_headers(names: list[str]) -> set[str]:
    """The headers that pandas, R and our reader give to row labels saved without one."""
    blank = {name for name in names if BLANK_HEADER.fullmatch(name)}
    if len(blank) > 2:  # then it is how this table names its columns
        return set()
    from_r = names[:1] == ["X"] and not {"Y", "y", "Z"} & set(names)
    return blank | {"X"} if from_r else blank


def _reason(column: pd.Series, named_as_key: bool, is_first: bool) -> str | None:
    name = str(column.name)
    if pd.api.types.is_string_dtype(column.dtype):
        enough = named_as_key or len(column) >= FEWEST_LABELS
        is_moment = not named_as_key and mentions(name, MOMENTS | PERIODS)
        if enough and not is_moment and _almost_unique(column):
            return "has a different text in all or nearly all rows"
    elif is_number(column):
        values = column.to_numpy()
        leads = is_first and len(values) >= FEWEST_COUNTED_FIRST and values[0] in (0, 1)
        may_count = (leads or len(values) >= FEWEST_COUNTED) and not mentions(name, MEASUREMENTS)
        if named_as_key and is_whole(values) and _almost_unique(column):
            return "is headed like a key and has a different number in all or nearly all rows"
        if may_count and _counts_up(values) and not _holds_years(column) and _almost_unique(column):
            return "counts the rows"
    return None


def _counts_up(values: np.ndarray) -> bool:
    """Whether nearly every value is one more than the last."""
    for part in (values[:GLANCE_ROWS], values):
        if np.mean(part[1:] == part[:-1] + 1) < ALMOST_ALL:
            return False
    return is_whole(values)


def _holds_years(column: pd.Series) -> bool:
    first, last = CALENDAR_YEARS
    return is_number(column) and first <= column.min() <= column.max() <= last


def _almost_unique(column: pd.Series) -> bool:
    # A glance at spread-out rows rules out an ordinary category without hashing all of it.
    glance = column.iloc[:: max(1, len(column) // GLANCE_ROWS)]
    if glance.nunique() < glance.count() / 2:
        return False
    present = column.count()
    return present >= max(2, len(column) / 2) and column.nunique() >= ALMOST_ALL * present
