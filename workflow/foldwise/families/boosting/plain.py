"""One LightGBM model, with the parameters that the user names."""

from typing import Any

import numpy as np
from lightgbm.basic import LightGBMError

from foldwise.families.bases.trees import Trees
from foldwise.families.boosting.parameters import (
    by_main_name,
    main_names,
    regressor,
    require_effect,
)
from foldwise.families.boosting.training import ENCODING
from foldwise.search.family import Family, in_stages, own_params
from foldwise.search.problem import Params, Problem, Training

EARLY_STOPPING = (
    "early_stopping",
    "early_stopping_round",
    "early_stopping_rounds",
    "n_iter_no_change",
)


class PlainBoosting(Trees):
    encoding = ENCODING
    fit_errors = (*Family.fit_errors, LightGBMError)
    complexity = dict.fromkeys(("n_estimators", "num_leaves", "max_depth", "learning_rate"), 1)

    def estimator(self, params: Params, seed: int) -> Any:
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

    def is_fast(self, params: Params) -> bool:
        """With dropout or as a forest, a shorter fit is no prefix of a longer."""
        return by_main_name(params).get("boosting_type", "gbdt") in ("gbdt", "goss")

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        def staged(longest: Params, rounds: list[int]) -> np.ndarray:
            booster = (
                self.estimator(longest, train.seed).fit(train.x, train.y, train.weights).booster_
            )
            return np.array([booster.predict(query, 0, count, num_threads=1) for count in rounds])

        named = [{"n_estimators": 100} | by_main_name(params) for params in candidates]
        return in_stages(named, "n_estimators", staged)
