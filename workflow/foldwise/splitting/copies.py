"""Exact copies of rows, and whether there are more of them than chance would give."""

from collections.abc import Iterable

import numpy as np
import pandas as pd


def copy_sets(frame: pd.DataFrame) -> np.ndarray:
    """For each row, the position of the first row that is exactly like it."""
    return _first_alike((column for _, column in frame.items()), len(frame))


def count_copies(sets: np.ndarray) -> int:
    return int((sets != np.arange(len(sets))).sum())


def copies_by_chance(frame: pd.DataFrame, seed: int) -> int:
    """The number of copies after each column is shuffled on its own."""
    random = np.random.RandomState(seed)
    shuffled = (column.take(random.permutation(len(frame))) for _, column in frame.items())
    return count_copies(_first_alike(shuffled, len(frame)))


def _first_alike(columns: Iterable[pd.Series], length: int) -> np.ndarray:
    # Most rows are unique after a column or two, so only those still alike go on.
    rows, sets = np.arange(length), np.zeros(length, dtype=np.int64)
    for column in columns:
        codes, values = pd.factorize(column.take(rows), use_na_sentinel=False)
        sets = pd.factorize(sets * len(values) + codes)[0]
        alike = np.bincount(sets)[sets] > 1
        rows, sets = rows[alike], sets[alike]
        if not len(rows):
            break
    first = np.arange(length)
    first[rows] = pd.Series(rows).groupby(sets).transform("min")
    return first
