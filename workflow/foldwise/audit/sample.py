"""The seeded sample on which relations between columns are sought, so that cost is bounded."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

MOST_ROWS = 20_000
MOST_CELLS = 4_000_000
SEARCH_ROWS = 2_000
SEARCH_CELLS = 1_000_000
FEWEST_SEARCH_ROWS = 300


@dataclass(frozen=True)
class Sample:
    """Rows in random order, of the features that vary. A gap or an infinite number is NaN.

    A relation is sought in `standardized`, which holds the first rows of `numbers` side by side,
    and is then checked on all of the sample.
    """

    table_rows: int
    target_name: str
    target: np.ndarray
    numbers: dict[str, np.ndarray]
    labels: dict[str, np.ndarray]
    dates: int
    standardized: np.ndarray

    @classmethod
    def draw(cls, columns: Mapping[str, pd.Series], target: pd.Series) -> Self:
        size = np.clip(MOST_CELLS // max(1, len(columns)), SEARCH_ROWS, MOST_ROWS)
        rows = np.random.default_rng(0).choice(len(target), min(len(target), size), replace=False)
        numbers, labels, dates = {}, {}, 0
        for name, column in columns.items():
            if is_number(column):
                values = _finite(column.to_numpy()[rows])
                if np.fmin.reduce(values) < np.fmax.reduce(values):
                    numbers[name] = values
            elif is_date(column):
                dates += 1
            elif (codes := label_codes(column.array.take(rows))).any():
                labels[name] = codes
        depth = np.clip(SEARCH_CELLS // max(1, len(numbers)), FEWEST_SEARCH_ROWS, SEARCH_ROWS)
        searched = side_by_side([values[:depth] for values in numbers.values()])
        sampled_target = _finite(target.to_numpy()[rows])
        name = str(target.name)
        return cls(len(target), name, sampled_target, numbers, labels, dates, standardize(searched))


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iufb"


def is_date(column: pd.Series) -> bool:
    return column.dtype.kind == "M"


def is_whole(values: np.ndarray) -> bool:
    """Whether no value has a fraction; gaps are allowed."""
    return not (np.floor(values) < values).any()


def label_codes(values: pd.Series | np.ndarray) -> np.ndarray:
    """Codes from 0 in order of first appearance; a gap is a label like any other."""
    return pd.factorize(values, use_na_sentinel=False)[0]


def side_by_side(columns: list[np.ndarray]) -> np.ndarray:
    return np.array(columns).T if columns else np.empty((0, 0))


def standardize(values: np.ndarray) -> np.ndarray:
    """Columns with mean 0 and length 1, so that products are correlations. Gaps become 0."""
    present = np.isfinite(values)
    result = np.where(present, values, 0.0)
    result /= np.maximum(np.abs(result).max(axis=0, initial=0), np.finfo(float).tiny)
    result -= result.sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    result *= present
    length = np.sqrt(np.einsum("i...,i...->...", result, result))
    result /= np.where(length > 1e-12, length, np.inf)
    return result


def share_between(codes: np.ndarray, target: np.ndarray) -> float:
    """The share of the target's variance that lies between groups, less what chance gives."""
    sizes = np.bincount(codes)
    freedom = len(codes) - np.count_nonzero(sizes)
    scaled = standardize(target)
    if freedom < 1 or not scaled.any():
        return 0.0
    between = np.sum(np.bincount(codes, scaled) ** 2 / np.maximum(sizes, 1))
    return float(np.clip(1 - (1 - between) * (len(codes) - 1) / freedom, 0, 1))


def _finite(values: np.ndarray) -> np.ndarray:
    numbers = values.astype(float, copy=False)
    numbers[np.isinf(numbers)] = np.nan
    return numbers
