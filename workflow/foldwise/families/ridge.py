"""Least squares with a penalty on the weights' squares."""

from typing import Any

import numpy as np
from sklearn.linear_model import Ridge

from foldwise.families.bases.linear import Penalized
from foldwise.search.family import own_params
from foldwise.search.penalized import Penalty
from foldwise.search.problem import Params, Problem


class RidgeFamily(Penalized):
    def penalized_estimator(self, params: Params, seed: int) -> Any:
        return Ridge(**{"random_state": seed} | own_params(params))

    def penalty(self, params: Params, rows: int) -> Penalty:
        return Penalty(params["alpha"] / rows, l1_ratio=0)  # Ridge sums the loss over rows

    def alphas(self, params: Params, problem: Problem) -> np.ndarray:
        return 10.0 ** round(np.log10(problem.rows)) * np.logspace(2, -8, 21)


FAMILY = RidgeFamily
