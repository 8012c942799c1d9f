"""Steps that change a matrix's axes: for least squares, for trees, and to components."""

from typing import Any, Self

import numpy as np
from scipy.linalg import svd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.extmath import svd_flip

from foldwise.splitting.weights import Weights, mean_of, or_ones

FLOAT32_LIMIT = 1e30
CONSTANT_TERM = 1e-9


class TermScaler(StandardScaler):
    """For powers of standardized columns.

    The square of a column with two equally common values is 1, give or take rounding error, which
    `StandardScaler` would blow up into a term.
    """

    def fit(self, x: np.ndarray, y: Any = None, sample_weight: Weights = None) -> Self:
        super().fit(x, sample_weight=sample_weight)
        self.scale_[np.sqrt(self.var_) <= CONSTANT_TERM * np.abs(self.mean_)] = np.inf
        return self


class TreeScaler(TransformerMixin, BaseEstimator):
    """Make columns safe for trees, which work in float32 and ignore differences below 1e-7.

    Scaling by a power of two is exact, so an ordinary column gets the splits it would get anyway.
    Only a column far from zero, such as a timestamp, is also shifted.
    """

    def fit(self, x: np.ndarray, y: Any = None) -> Self:
        ranks = np.linspace(0, len(x) - 1, 5).round().astype(int)
        least, lower, median, upper, most = np.sort(x.T, axis=1)[:, ranks].T
        spread = np.where(upper > lower, upper - lower, most - least)
        self.offset_ = np.where(np.abs(median) > 1000 * spread, median, 0.0)
        self.factor_ = np.ldexp(1.0, np.minimum(10 - np.frexp(spread)[1], 1000))
        return self

    def transform(self, x: np.ndarray) -> np.ndarray:
        scaled = x - self.offset_
        scaled *= self.factor_
        return scaled.clip(-FLOAT32_LIMIT, FLOAT32_LIMIT, out=scaled).astype(np.float32)

    def inverse_transform(self, x: np.ndarray) -> np.ndarray:
        return x / self.factor_ + self.offset_


class Components(TransformerMixin, BaseEstimator):
    """The first `count` principal components, or as many as the training rows have."""

    def __init__(self, count: int) -> None:
        self.count = count

    def fit(self, x: np.ndarray, y: Any = None, sample_weight: Weights = None) -> Self:
        self.mean_ = mean_of(x, sample_weight, axis=0)
        centred = (x - self.mean_) * np.sqrt(or_ones(sample_weight, len(x)))[:, None]
        left, strengths, axes = svd(centred, full_matrices=False)
        axes = svd_flip(left, axes, u_based_decision=False)[1][: self.count]  # the signs of `PCA`
        self.axes_ = axes[strengths[: self.count] >= 1e-10 * strengths[0]].T
        return self

    def transform(self, x: np.ndarray) -> np.ndarray:
        return (x - self.mean_) @ self.axes_
