"""Columns that look like a subject with several rows, which a shuffled split puts on both sides."""

from collections.abc import Mapping
from itertools import islice

import numpy as np
import pandas as pd

from foldwise.audit.names import CATEGORIES, MEASUREMENTS, MOMENTS, mentions, says_subject
from foldwise.audit.sample import is_date, is_number, is_whole, label_codes, share_between
from foldwise.audit.wording import listing, percent
from foldwise.reading.findings import Finding

MOST_REPORTED = 3
FEWEST_NAMED_SUBJECTS = 4
FEWEST_SUBJECTS = 10
FEWEST_SCATTERED_SUBJECTS = 20
MOST_SUBJECTS_PER_ROW = 0.9  # beyond it, the column is an identifier
# Structure is read from the table's top left corner, where neighbouring rows are still neighbours.
CORNER_ROWS = 5000
CORNER_COLUMNS = 60


def find_groups(columns: Mapping[str, pd.Series], target: pd.Series) -> list[Finding]:
    named = {
        name: "by its name"
        for name, column in columns.items()
        if says_subject(name) and _can_label(column)
    }
    return _questions(named, columns, target) or _questions(_by_structure(columns), columns, target)


def _can_label(column: pd.Series) -> bool:
    return is_whole(column.to_numpy()[:CORNER_ROWS]) if is_number(column) else not is_date(column)


def _questions(
    reasons: Mapping[str, str], columns: Mapping[str, pd.Series], target: pd.Series
) -> list[Finding]:
    asked = (_question(columns[name], reason, target) for name, reason in reasons.items())
    return list(islice(filter(None, asked), MOST_REPORTED))


def _question(column: pd.Series, reason: str, target: pd.Series) -> Finding | None:
    codes, subjects = pd.factorize(column)
    known = codes >= 0
    rows = int(known.sum())
    if not FEWEST_NAMED_SUBJECTS <= len(subjects) < MOST_SUBJECTS_PER_ROW * rows:
        return None
    share = share_between(codes[known], target.to_numpy(dtype=float)[known])
    message = (
        f"'{column.name}' looks like a subject {reason}: {len(subjects):,} values with "
        f"{rows / len(subjects):,.1f} rows each, and {percent(share)} of the target's variance "
        "lies between them."
    )
    return Finding("group", str(column.name), rows, message, question=True)


def _by_structure(columns: Mapping[str, pd.Series]) -> dict[str, str]:
    """The column with the most values among those that show two signs of a subject."""
    corner = {
        name: label_codes(column.iloc[:CORNER_ROWS])
        for name, column in islice(columns.items(), CORNER_COLUMNS)
    }
    for name in sorted(corner, key=lambda name: -corner[name].max()):
        if mentions(name, CATEGORIES | MEASUREMENTS | MOMENTS) or not _can_label(columns[name]):
            continue
        rest = {other: codes for other, codes in corner.items() if other != name}
        if reason := _signs(corner[name], rest, is_number(columns[name])):
            return {name: reason}
    return {}


def _signs(codes: np.ndarray, rest: Mapping[str, np.ndarray], is_numeric: bool) -> str | None:
    subjects = codes.max() + 1
    in_blocks = _in_blocks(codes)
    if subjects < (FEWEST_SUBJECTS if in_blocks else FEWEST_SCATTERED_SUBJECTS):
        return None
    if len(codes) < 2 * subjects or np.bincount(codes).max() > len(codes) / 3:
        return None
    order = np.argsort(codes, kind="stable")
    same = np.diff(codes[order]) == 0
    earlier, later = order[:-1][same], order[1:][same]
    traits = [name for name, other in rest.items() if _is_trait(other, earlier, later)]
    if len(traits) == len(rest):  # the rows are plain copies
        return None
    if is_numeric:  # any number fixes the bins and flags made from it, so those are no sign
        traits = [name for name in traits if in_blocks and not _in_blocks(rest[name])]
    if len(traits) >= (1 if in_blocks else 2):
        return f"(each has one value of {listing(traits)})"
    visits = [name for name, other in rest.items() if in_blocks and _counts_visits(other, codes)]
    return f"(each runs through the values of '{visits[0]}')" if visits else None


def _in_blocks(codes: np.ndarray) -> bool:
    return bool((np.diff(codes) >= 0).all())


def _is_trait(codes: np.ndarray, earlier: np.ndarray, later: np.ndarray) -> bool:
    """Whether a column that varies across the table stays the same within subjects."""
    varies = np.bincount(codes).max() <= 0.9 * len(codes)
    return bool(varies and np.mean(codes[earlier] != codes[later]) <= 0.005)


def _counts_visits(codes: np.ndarray, subjects: np.ndarray) -> bool:
    """Whether subjects share a few values, and each has every one of them at most once."""
    visits = codes.max() + 1
    shared = visits <= 2 * np.bincount(subjects).max()
    return bool(shared and len(np.unique(subjects * visits + codes)) == len(codes))
