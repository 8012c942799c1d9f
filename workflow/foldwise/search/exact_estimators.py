"""scikit-learn's Lasso and elastic net, started at the optimum so that they truly converge."""

from typing import Self

import numpy as np
from sklearn.linear_model import ElasticNet, Lasso

from foldwise.search.penalized import Penalty, solve_all
from foldwise.search.quadratic import loss_of
from foldwise.splitting.weights import Weights, among, mean_of


class _StartsAtOptimum:
    alpha: float
    l1_ratio: float

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: Weights = None) -> Self:
        weights = among(sample_weight)
        loss = loss_of(x - mean_of(x, weights, axis=0), np.asarray(y, dtype=float), weights)
        self.coef_ = solve_all(loss, [Penalty(self.alpha, self.l1_ratio)])[0]
        self.warm_start = True
        return super().fit(x, y, weights)  # type: ignore[misc]


class ConvergedLasso(_StartsAtOptimum, Lasso):
    pass


class ConvergedElasticNet(_StartsAtOptimum, ElasticNet):
    pass
