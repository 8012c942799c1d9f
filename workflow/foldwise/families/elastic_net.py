"""Least squares with a mix of the Lasso's and ridge's penalties."""

from typing import Any

import numpy as np
from sklearn.linear_model import ElasticNet

from foldwise.families.bases.linear import Penalized, shrinking_alphas
from foldwise.search.exact_estimators import ConvergedElasticNet
from foldwise.search.penalized import Penalty
from foldwise.search.problem import Params, Problem

DEFAULT_RATIO = ElasticNet().l1_ratio


class ElasticNetFamily(Penalized):
    def penalized_estimator(self, params: Params, seed: int) -> Any:
        return self.plain_or_exact(ElasticNet, ConvergedElasticNet, params, seed)

    def penalty(self, params: Params, rows: int) -> Penalty:
        return Penalty(params["alpha"], params.get("l1_ratio", DEFAULT_RATIO))

    def default_search(self, problem: Problem) -> list[Params]:
        # The L1 part grows with the target's units and the L2 part does not. This ratio is what
        # 0.2 would be on a standardized target: well apart from both the Lasso and ridge.
        odds = problem.learned_target.std() / 4
        ratio = float(odds / (1 + odds))
        return [
            {"degree": degree, "l1_ratio": ratio, "alpha": float(l1 / ratio)}
            for degree in self.default_degrees(problem, rows_per_term=1.5)
            for l1 in shrinking_alphas(problem)
        ]

    def alphas(self, params: Params, problem: Problem) -> np.ndarray:
        """From where either part of the penalty is overwhelming to where both are slight."""
        ratio = params.get("l1_ratio", DEFAULT_RATIO)
        l1 = shrinking_alphas(problem)
        ends = [l1[[0, -1]] / ratio] if ratio > 0 else []
        ends += [np.array([100, 1e-5]) / (1 - ratio)] if ratio < 1 else []
        strongest, weakest = np.min(ends, axis=0)
        return np.geomspace(strongest, weakest, len(l1) + 4)


FAMILY = ElasticNetFamily
