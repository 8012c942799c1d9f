"""The columns that a fit sees: screened, clipped, and joined by diagonals."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.families.boosting.training import train
from foldwise.splitting.weights import Weights, among

MAX_COLUMNS = 100
SCOUTED_ROWS = 20_000
MIN_DIAGONAL_VALUES = 9
DEEP = {"num_leaves": 24, "learning_rate": 0.2, "max_bin": 63, "min_child_samples": 5}


def _scout(settings: dict[str, Any], x: np.ndarray, y: np.ndarray, weights: Weights) -> Any:
    """A short, coarse fit, to see which columns matter."""
    some = slice(None, None, -(-len(x) // SCOUTED_ROWS))
    return train(settings, x[some], (y[some] - y.mean()) / (y.std() or 1), among(weights, some), 40)


def useful_columns(x: np.ndarray, y: np.ndarray, weights: Weights, seed: int) -> np.ndarray:
    if x.shape[1] <= MAX_COLUMNS:
        return np.arange(x.shape[1])
    quick = {"num_leaves": 16, "learning_rate": 0.15, "max_bin": 15, "colsample_bytree": 0.5}
    quick |= {"min_child_samples": 3, "bin_construct_sample_cnt": 1000, "seed": seed}
    gain = _scout(quick, x, y, weights).feature_importance("gain")
    return np.sort(np.argsort(-gain, kind="stable")[:MAX_COLUMNS])


def strongest_columns(x: np.ndarray, y: np.ndarray, weights: Weights) -> np.ndarray:
    """How much each column tells."""
    return _scout(DEEP, x, y, weights).feature_importance("gain")


def interacting_pairs(
    x: np.ndarray, y: np.ndarray, weights: Weights, count: int
) -> list[tuple[int, int]]:
    """The pairs of many-valued columns that trees most often split on one below the other.

    Such a staircase, as between latitude and longitude, is one cut along their sum or difference.
    """
    if not count:
        return []
    many_valued = [len(np.unique(column[:2000])) >= MIN_DIAGONAL_VALUES for column in x.T]
    waiting = [
        tree["tree_structure"] for tree in _scout(DEEP, x, y, weights).dump_model()["tree_info"]
    ]
    gains: dict[tuple[int, int], float] = defaultdict(float)
    for parent in waiting:
        for child in (parent.get("left_child", {}), parent.get("right_child", {})):
            if "split_feature" in child:
                waiting.append(child)
                first, second = sorted((parent["split_feature"], child["split_feature"]))
                if first != second and many_valued[first] and many_valued[second]:
                    gains[first, second] += child["split_gain"] ** 0.5
    return sorted(gains, key=lambda pair: -gains[pair])[:count]


@dataclass(frozen=True)
class Bounds:
    """Clips outliers, on which leaves with slopes would run away, and standardizes."""

    low: np.ndarray
    high: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray) -> "Bounds":
        ranks = np.round(np.array([0, 0.01, 0.99, 1]) * (len(x) - 1)).astype(int)
        least, lower, upper, most = np.sort(x.T, axis=1)[:, ranks].T.astype(float)
        margin = np.where(upper > lower, (upper - lower) / 2, np.inf)
        low, high = np.maximum(least, lower - margin), np.minimum(most, upper + margin)
        clipped = x.clip(low, high)
        return cls(low, high, clipped.mean(axis=0), np.where(high > low, clipped.std(axis=0), 1))

    def apply(self, x: np.ndarray) -> np.ndarray:
        return ((x.clip(self.low, self.high) - self.centre) / self.spread).astype(np.float32)


class Diagonals:
    """Appends the sum and the difference of each pair of columns, once they are standardized."""

    def __init__(self, x: np.ndarray, pairs: list[tuple[int, int]]) -> None:
        self.columns = np.ravel(pairs)
        self.bounds = Bounds.of(x[:, self.columns])

    def apply(self, x: np.ndarray) -> np.ndarray:
        paired = self.bounds.apply(x[:, self.columns])
        first, second = paired[:, ::2], paired[:, 1::2]
        return np.hstack([x, first + second, first - second])
