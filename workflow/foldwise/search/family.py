"""What a family of models tells the search. Only `estimator` is required."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from sklearn.pipeline import Pipeline

from foldwise.config.settings import Model
from foldwise.features.encoder import Encoding
from foldwise.features.preparation import Preparation
from foldwise.features.target import TargetScale
from foldwise.search.problem import Params, Problem
from foldwise.splitting.folds import Folds

PREPARATION_PARAMS = ("degree", "components")
Tables = dict[str, list[dict[str, Any]]]
FoldSolver = Callable[[int], np.ndarray | None]


def own_params(params: Params) -> Params:
    return {name: value for name, value in params.items() if name not in PREPARATION_PARAMS}


class Family:
    encoding = Encoding(max_indicators=100)
    for_trees = False
    fit_errors: tuple[type[Exception], ...] = (ValueError, MemoryError)
    complexity: ClassVar[dict[str, int]] = {}
    """Parameters that make the model more (+1) or less (-1) flexible, the weightiest first."""

    def __init__(self, settings: Model) -> None:
        self.settings = settings

    def estimator(self, params: Params, seed: int) -> Any:
        """The unfitted scikit-learn regressor for a candidate."""
        raise NotImplementedError

    def parameter_names(self) -> list[str]:
        return list(self.estimator({}, 0).get_params())

    def validate(self, params: Params, problem: Problem) -> None:
        """Raise ValueError, or TypeError, for values that no fit could accept."""
        estimator = self.estimator(params, 0)
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()

    def default_search(self, problem: Problem) -> list[Params]:
        return [{}]

    def completed(self, params: Params, problem: Problem) -> list[Params]:
        """The candidates that stand for one that the user named."""
        return [params]

    def for_final_fit(self, params: Params) -> Params:
        """The best candidate as it is saved, for what is worth its cost once but not per fold."""
        return params

    def preparation(self, params: Params) -> Preparation:
        return Preparation(
            self.encoding,
            degree=params.get("degree", 1),
            components=params.get("components"),
            for_trees=self.for_trees,
        )

    def target_scale(self, problem: Problem) -> TargetScale:
        return problem.scale

    def is_fast(self, params: Params) -> bool:
        """Whether `sweep` covers this candidate. The plain search takes the others."""
        return False

    def sweep(
        self, candidates: list[Params], x: np.ndarray, y: np.ndarray, query: np.ndarray, seed: int
    ) -> np.ndarray:
        """A row of predictions on `query` for each candidate, sharing the work among them."""
        raise NotImplementedError

    def across_folds(
        self, candidates: list[Params], problem: Problem, folds: Folds
    ) -> FoldSolver | None:
        """`sweep` for a fold's number, sharing work among folds too. None where that fails."""
        return None

    def describe(self, fitted: Pipeline, params: Params, problem: Problem) -> Tables:
        """Rows for the tables that explain a fitted model, by the table's name."""
        return {}
