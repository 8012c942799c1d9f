"""Models made of trees."""

from dataclasses import replace
from typing import ClassVar

import numpy as np

from foldwise.features.encoder import Encoding
from foldwise.features.target import TargetScale
from foldwise.search import forest
from foldwise.search.family import Family, own_params
from foldwise.search.problem import Params, Problem

IN_TARGET_UNITS = {"ccp_alpha", "min_impurity_decrease", "criterion", "objective", "min_split_gain"}


class Trees(Family):
    encoding = Encoding(max_indicators=12, calendar_as_numbers=True)
    for_trees = True

    def target_scale(self, problem: Problem) -> TargetScale:
        """A tree takes a variance below 1e-16 for none, and loses it under a large mean."""
        level, spread = problem.learned_target.mean(), problem.learned_target.std()
        if spread > 1e-4 * max(1, abs(level)) or self.settings.params.keys() & IN_TARGET_UNITS:
            return problem.scale
        return replace(problem.scale, offset=float(level), unit=float(spread))


class SweptTrees(Trees):
    """scikit-learn's trees, scored by the forest sweep."""

    complexity: ClassVar = {
        "max_depth": 1,
        "max_leaf_nodes": 1,
        "min_samples_leaf": -1,
        "min_samples_split": -1,
        "ccp_alpha": -1,
        "max_features": 1,
        "n_estimators": 1,
    }
    as_forest: ClassVar[Params] = {}

    def is_fast(self, params: Params) -> bool:
        return forest.covers(own_params(params) | self.as_forest)

    def sweep(
        self, candidates: list[Params], x: np.ndarray, y: np.ndarray, query: np.ndarray, seed: int
    ) -> np.ndarray:
        forests = [own_params(params) | self.as_forest for params in candidates]
        return forest.sweep(forests, x, y, query, seed)
