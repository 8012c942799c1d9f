"""scikit-learn's Lasso and elastic net, started at the optimum so that they truly converge."""

from typing import Self

import numpy as np
from sklearn.linear_model import ElasticNet, Lasso

from foldwise.search.penalized import Penalty, solve_all
from foldwise.search.quadratic import loss_of


class _StartsAtOptimum:
    alpha: float
    l1_ratio: float

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        loss = loss_of(x - x.mean(axis=0), np.asarray(y, dtype=float))
        self.coef_ = solve_all(loss, [Penalty(self.alpha, self.l1_ratio)])[0]
        self.warm_start = True
        return super().fit(x, y)  # type: ignore[misc]


class ConvergedLasso(_StartsAtOptimum, Lasso):
    pass


class ConvergedElasticNet(_StartsAtOptimum, ElasticNet):
    pass
