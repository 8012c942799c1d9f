"""The mean of the training rows: the floor that a model must beat."""

from typing import Any

import numpy as np
from sklearn.dummy import DummyRegressor

from foldwise.features.preparation import Preparation, Steps
from foldwise.features.target import TargetScale
from foldwise.search.family import Family, FoldSolver
from foldwise.search.problem import Params, Problem
from foldwise.splitting.folds import Folds


class _Nothing(Preparation):
    def steps(self, *_: Any, **__: Any) -> Steps:
        return []


class Mean(Family):
    def estimator(self, params: Params, seed: int) -> Any:
        return DummyRegressor()

    def preparation(self, params: Params) -> Preparation:
        return _Nothing(self.encoding)

    def target_scale(self, problem: Problem) -> TargetScale:
        return TargetScale()  # the floor for an error in the target's units is its plain mean

    def is_fast(self, params: Params) -> bool:
        return True

    def sweep(
        self, candidates: list[Params], x: np.ndarray, y: np.ndarray, query: np.ndarray, seed: int
    ) -> np.ndarray:
        return np.full((1, len(query)), y.mean())

    def across_folds(
        self, candidates: list[Params], problem: Problem, folds: Folds
    ) -> FoldSolver | None:
        if not folds.leave_one_out:
            return None
        y, total = problem.target, problem.target.sum()

        def predict_fold(fold: int) -> np.ndarray:
            own = y[folds.validation(fold)]
            return np.full((1, len(own)), (total - own.sum()) / (len(y) - len(own)))

        return predict_fold


FAMILY = Mean
