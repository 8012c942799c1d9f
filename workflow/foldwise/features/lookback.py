"""The floors in time, which repeat a series' own past."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from foldwise.features.history import History
from foldwise.splitting.weights import Weights


class Lookback(RegressorMixin, BaseEstimator):
    """The series' last known value or, with a `period`, its last one whole seasons before.

    The columns are the series' code and the time.
    """

    def __init__(self, period: int = 1) -> None:
        self.period = period

    def fit(self, x: np.ndarray, y: Any, sample_weight: Weights = None) -> Self:
        self.history_ = History.of(x[:, 1], x[:, 0], np.asarray(y, float), sample_weight, False)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        history, times = self.history_, x[:, 1]
        entries = history.latest(x[:, 0], history.place_of(times) - 1)
        if self.period > 1:
            entries = history.seasons_before(times, entries, self.period)[0]
        return history.values[entries]
