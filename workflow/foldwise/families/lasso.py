"""Least squares with a penalty on the weights' sizes, which sets some to zero."""

from typing import Any

import numpy as np
from sklearn.linear_model import Lasso
from sklearn.pipeline import Pipeline

from foldwise.families.bases.linear import Penalized, shrinking_alphas
from foldwise.search.exact_estimators import ConvergedLasso
from foldwise.search.family import Tables
from foldwise.search.penalized import Penalty, solve_all
from foldwise.search.problem import Params, Problem
from foldwise.search.quadratic import loss_of
from foldwise.splitting.weights import keywords_for

PATH_TERMS = 30


class LassoFamily(Penalized):
    def penalized_estimator(self, params: Params, seed: int) -> Any:
        return self.plain_or_exact(Lasso, ConvergedLasso, params, seed)

    def penalty(self, params: Params, rows: int) -> Penalty:
        return Penalty(params["alpha"], l1_ratio=1)

    def alphas(self, params: Params, problem: Problem) -> np.ndarray:
        return shrinking_alphas(problem)

    def describe(self, fitted: Pipeline, params: Params, problem: Problem) -> Tables:
        tables = super().describe(fitted, params, problem)
        if not params.get("components") and self.is_fast(params):
            tables["lasso_path"] = self._path(params, problem)
        return tables

    def _path(self, params: Params, problem: Problem) -> list[Params]:
        """The standardized weights of the first terms to enter, as the penalty weakens."""
        y = problem.learned_target
        steps = Pipeline(self.preparation(params | {"alpha": 1}).steps(problem.slots, problem.seed))
        x = steps.fit_transform(problem.matrix, y, **keywords_for(steps, problem.weights))
        loss = loss_of(x, y, problem.weights)
        if not (strongest := np.abs(loss.covariance).max()):
            return []
        weakest = np.clip(params["alpha"] / 3, 1e-6 * strongest, 1e-2 * strongest)
        alphas = np.geomspace(strongest, weakest, 30)
        weights = solve_all(loss, [Penalty(alpha, 1) for alpha in alphas])
        terms = steps.get_feature_names_out()
        earliest = np.argsort(-np.count_nonzero(weights, axis=0), kind="stable")[:PATH_TERMS]
        return [
            {"alpha": float(alpha), "term": str(terms[term]), "standardized": float(row[term])}
            for term in earliest
            if weights[:, term].any()
            for alpha, row in zip(alphas, weights, strict=True)
        ]


FAMILY = LassoFamily
