"""Gradient-boosted trees, by LightGBM.

The number of rounds is searched like any other parameter, on the folds. Nothing stops early, so
no fit ever sees the rows that it is scored on.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from lightgbm.basic import LightGBMError

from foldwise.families.bases.trees import Trees
from foldwise.families.boosting.inputs import MAX_COLUMNS, useful_columns
from foldwise.families.boosting.mix import STAGE, BoostedMix
from foldwise.families.boosting.parameters import (
    by_main_name,
    main_names,
    regressor,
    require_effect,
)
from foldwise.families.boosting.styles import SMALL_TABLE, leaves_for, styles_for
from foldwise.features.encoder import Encoding
from foldwise.features.preparation import Preparation
from foldwise.search.family import Family, own_params
from foldwise.search.problem import Params, Problem, Training
from foldwise.search.search import params_text

ROUND_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
INDICATORS_FROM_ROWS = 5000
FINAL_FITS = 6
EARLY_STOPPING = (
    "early_stopping",
    "early_stopping_round",
    "early_stopping_rounds",
    "n_iter_no_change",
)


class Boosting(Trees):
    encoding = replace(Trees.encoding, max_indicators=2, max_ranked=32)
    fit_errors = (*Family.fit_errors, LightGBMError)
    complexity: ClassVar = {"n_estimators": 1, "num_leaves": 1, "max_depth": 1, "learning_rate": 1}

    def estimator(self, params: Params, seed: int) -> Any:
        if "styles" in params:
            return BoostedMix(**own_params(params), random_state=seed)
        return regressor(own_params(params), seed)

    def parameter_names(self) -> list[str]:
        return [*main_names(), *EARLY_STOPPING]

    def count_trees(self, params: Params) -> int:
        return super().count_trees(
            {main_names().get(name, name): one for name, one in params.items()}
        )

    def validate(self, params: Params, problem: Problem) -> None:
        params, grid = by_main_name(params), self.settings.params
        require_effect(
            {name: one if isinstance(one, list) else [one] for name, one in grid.items()}
        )
        if type(rounds := params.get("n_estimators", 1)) is not int or rounds < 1:
            raise ValueError(f"n_estimators must be a whole number from 1 up, not {rounds!r}.")
        if params.keys() & EARLY_STOPPING:
            raise ValueError("nothing stops early. List several n_estimators: they share one fit.")
        x = np.arange(40.0)[:, None].repeat(problem.width(self.encoding), axis=1)
        try:  # LightGBM checks its parameters only as it fits
            self.estimator(params | {"n_estimators": 1}, 0).fit(x, x[:, 0] / 40 + 0.01)
        except LightGBMError as error:
            raise ValueError(f"LightGBM refuses these values. {error}".split(" at /")[0]) from None

    def default_search(self, problem: Problem) -> list[Params]:
        rows = problem.rows
        columns = min(problem.width(self._encoding(rows)), MAX_COLUMNS)
        cost_per_round = columns * (rows + 600 * leaves_for(rows)) + 20 * rows
        budget, most = (8e8, 600) if rows >= 10_000 else (4.5e8, 500 if rows >= 2000 else 800)
        rounds = np.clip(budget / cost_per_round, 100, most)
        sized: Params = {
            "sized_for_rows": rows,
            "pace": round(float(np.clip(700 / rounds, 1, 2.5)), 2),
        }
        if problem.metric.centre == "median":
            sized["aim"] = "median"
        elif problem.metric.positive and not problem.scale.transform:
            sized["aim"] = "rate"
        offered = styles_for(rows)
        return [
            {"styles": "+".join(styles), "n_estimators": stages * STAGE} | sized
            for count in range(1, len(offered) + 1)
            for styles in combinations(offered, count)
            for stages in sorted({max(round(share * rounds / STAGE), 1) for share in ROUND_SHARES})
        ]

    def for_final_fit(self, params: Params) -> Params:
        """On a small table one seed's luck is a percent or two, and more fits cost little."""
        small = params.get("sized_for_rows", SMALL_TABLE) < SMALL_TABLE
        return (
            params | {"seeds": FINAL_FITS // len(params["styles"].split("+"))} if small else params
        )

    def _encoding(self, rows: int) -> Encoding:
        """On a large table, indicators beside the ranks let a tree single out one level."""
        return replace(self.encoding, max_indicators=12 if rows >= INDICATORS_FROM_ROWS else 2)

    def preparation(self, params: Params) -> Preparation:
        usual, sized = super().preparation(params), self._encoding(params.get("sized_for_rows", 0))
        return replace(usual, encoding=replace(sized, calendar=usual.encoding.calendar))

    def is_fast(self, params: Params) -> bool:
        """With dropout or as a forest, a shorter fit is no prefix of a longer."""
        return by_main_name(params).get("boosting_type", "gbdt") in ("gbdt", "goss")

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        if "styles" in candidates[0]:
            return self._sweep_mixes(candidates, train, query)
        rounds = [self.estimator(params, 0).n_estimators for params in candidates]
        alike = defaultdict(list)
        for position, params in enumerate(candidates):
            alike[params_text(by_main_name(params) | {"n_estimators": None})].append(position)
        predictions = np.empty((len(candidates), len(query)))
        for positions in alike.values():
            longest = candidates[max(positions, key=rounds.__getitem__)]
            fitted = self.estimator(longest, train.seed).fit(train.x, train.y, train.weights)
            booster = fitted.booster_
            for position in positions:
                predictions[position] = booster.predict(query, 0, rounds[position], num_threads=1)
        return predictions

    def _sweep_mixes(
        self, candidates: list[Params], train: Training, query: np.ndarray
    ) -> np.ndarray:
        rounds = {params["n_estimators"] for params in candidates}
        styles = {style for params in candidates for style in params["styles"].split("+")}
        longest = self.estimator(candidates[0] | {"n_estimators": max(rounds)}, train.seed)
        columns = useful_columns(train.x, train.y, train.weights, train.seed)
        rows, query = (train.x[:, columns], train.y, train.weights), query[:, columns]
        staged = {style: longest.member(style, *rows).staged(query, rounds) for style in styles}
        mixes = ((params["styles"].split("+"), params["n_estimators"]) for params in candidates)
        return np.array([np.mean([staged[one][at] for one in mix], axis=0) for mix, at in mixes])


FAMILY = Boosting
