"""Gradient-boosted trees, by LightGBM. The number of rounds is searched like any parameter."""

from typing import Any, ClassVar

import numpy as np
from lightgbm import LGBMRegressor
from lightgbm.basic import LightGBMError

from foldwise.features.encoder import Encoding
from foldwise.search.family import Family, own_params
from foldwise.search.problem import Params, Problem

FIXED = {"n_jobs": 1, "verbose": -1, "deterministic": True, "force_col_wise": True}


class Boosting(Family):
    encoding = Encoding(max_indicators=12, calendar_as_numbers=True)
    for_trees = True
    fit_errors = (*Family.fit_errors, LightGBMError)
    complexity: ClassVar = {"n_estimators": 1, "num_leaves": 1, "max_depth": 1, "learning_rate": 1}

    def estimator(self, params: Params, seed: int) -> Any:
        return LGBMRegressor(**{"random_state": seed} | FIXED | own_params(params))

    def default_search(self, problem: Problem) -> list[Params]:
        return [{"n_estimators": n, "num_leaves": 8, "learning_rate": 0.05} for n in (50, 100, 200)]

    def is_fast(self, params: Params) -> bool:
        return True

    def sweep(
        self, candidates: list[Params], x: np.ndarray, y: np.ndarray, query: np.ndarray, seed: int
    ) -> np.ndarray:
        return np.array([self.estimator(p, seed).fit(x, y).predict(query) for p in candidates])


FAMILY = Boosting
