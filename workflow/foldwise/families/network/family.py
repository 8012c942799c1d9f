"""A small neural network. The ends of its training cycles are the candidates."""

from typing import Any, ClassVar

import numpy as np

from foldwise.families.bases.smooth import Smooth
from foldwise.families.network.perceptron import CYCLES, Perceptron
from foldwise.search.family import in_stages, own_params
from foldwise.search.problem import Params, Problem, Training

MOST = {"cycles": 100, "width": 2048, "seeds": 32}
FINAL_SEEDS = 4


class Network(Smooth):
    complexity: ClassVar = {"cycles": 1, "width": 1}

    def estimator(self, params: Params, seed: int) -> Any:
        return Perceptron(random_state=seed).set_params(**own_params(params))

    def validate(self, params: Params, problem: Problem) -> None:
        for name, most in MOST.items():
            if type(value := params.get(name, 1)) is not int or not 1 <= value <= most:
                raise ValueError(f"{name} must be a whole number from 1 to {most}, not {value!r}.")
        if params.get("aim", "mean") not in ("mean", "median"):
            raise ValueError(f"aim must be mean or median, not {params['aim']!r}.")

    def default_search(self, problem: Problem) -> list[Params]:
        aim = {"aim": "median"} if problem.metric.centre == "median" else {}
        return [{"cycles": cycles + 1} | aim for cycles in range(CYCLES)]

    def for_final_fit(self, params: Params) -> Params:
        return {"seeds": FINAL_SEEDS} | params

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        def staged(longest: Params, cycles: list[int]) -> np.ndarray:
            fitted = self.estimator(longest, train.seed).fit(train.x, train.y, train.weights)
            return fitted.staged(query, cycles)

        return in_stages([{"cycles": CYCLES} | one for one in candidates], "cycles", staged)


FAMILY = Network
