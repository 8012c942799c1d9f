"""A random forest."""

from dataclasses import replace
from typing import Any

from sklearn.ensemble import RandomForestRegressor

from foldwise.families.forest.grown import GrownForest
from foldwise.families.forest.swept import SweptTrees
from foldwise.search.family import own_params
from foldwise.search.problem import Params, Problem

MAX_ROWS_PER_TREE = 20_000
WIDE = 100


class Forest(SweptTrees):
    encoding = replace(SweptTrees.encoding, max_indicators=2, max_ranked=32)

    def estimator(self, params: Params, seed: int) -> Any:
        grown = self.settings.engine == "fast" and self.is_fast(params)
        return (GrownForest if grown else RandomForestRegressor)(
            **{"random_state": seed} | own_params(params)
        )

    def default_search(self, problem: Problem) -> list[Params]:
        columns = problem.width(self.encoding)
        shares = (0.1, 0.3) if columns > WIDE else (0.35, 0.7)
        # Leaves of one row would make the saved model of a large table twice the size, for nothing.
        sizes: tuple[int, ...] = (1, 3, 8, 20) if problem.rows < 10_000 else (2, 5, 12, 30)
        if columns > 10 * WIDE:  # among so many columns, leaf sizes seldom share a cut
            shares, sizes = (30 / columns, 100 / columns), (1, 8) if problem.rows < 500 else (3, 12)
        counts = sorted({max(1, round(share * columns)) for share in shares})
        leaves = [leaf for leaf in sizes if leaf <= problem.rows / 3]
        bounded = (
            {"max_samples": MAX_ROWS_PER_TREE} if problem.rows > 2.5 * MAX_ROWS_PER_TREE else {}
        )
        return [
            {"max_features": count, "min_samples_leaf": leaf} | bounded
            for count in counts
            for leaf in leaves
        ]


FAMILY = Forest
