"""scikit-learn's trees, scored by the kernel's sweep."""

from functools import cache
from typing import ClassVar

import numpy as np

from foldwise.families.bases.trees import Trees
from foldwise.families.forest import kernel
from foldwise.search.family import own_params
from foldwise.search.problem import Params, Training


class SweptTrees(Trees):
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
        return kernel.covers(own_params(params) | self.as_forest)

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        forests = [own_params(params) | self.as_forest for params in candidates]
        return kernel.sweep(forests, train.x, train.y, query, train.seed, weights=train.weights)


@cache
def warm_up() -> None:
    """Load the kernel, or compile it into numba's cache if this is its first use."""
    rows = np.arange(8.0).reshape(4, 2)
    kernel.sweep([{"n_estimators": 1}], rows, rows[:, 0], rows, seed=0)
