"""The metric's best constant, which under RMSE is the mean: the floor that a model must beat."""

from typing import Any

import numpy as np

from foldwise.families.bases.floor import Floor
from foldwise.features.regressors import BestConstant
from foldwise.search.family import FoldSolver
from foldwise.search.problem import Params, Problem, Training
from foldwise.splitting.folds import Folds
from foldwise.splitting.weights import or_ones


class Mean(Floor):
    def estimator(self, params: Params, seed: int) -> Any:
        return BestConstant(self.metric)

    def is_fast(self, params: Params) -> bool:
        return True

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        return BestConstant(self.metric).fit(train.x, train.y, train.weights).predict(query)[None]

    def across_folds(
        self, candidates: list[Params], problem: Problem, folds: Folds
    ) -> FoldSolver | None:
        if not folds.leave_one_out or problem.metric.constant != "mean":
            return None
        weights = or_ones(problem.weights, problem.rows)
        parts = np.array([weights * problem.target, weights])
        totals = parts.sum(axis=1)

        def predict_fold(fold: int, rows: np.ndarray) -> np.ndarray:
            return np.full((1, len(rows)), np.divide(*totals - parts[:, rows].sum(axis=1)))

        return predict_fold


FAMILY = Mean
