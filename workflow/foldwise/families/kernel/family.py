"""A Gaussian process that learns which columns matter."""

from typing import Any, ClassVar

import numpy as np

from foldwise.families.bases.smooth import Smooth
from foldwise.families.kernel.process import ROUGH_ROWS, GaussianProcess
from foldwise.search.family import own_params
from foldwise.search.problem import Params, Problem, Training


class Kernel(Smooth):
    both_scales_under_rows = np.inf
    complexity: ClassVar = {"noise": -1}

    def estimator(self, params: Params, seed: int) -> Any:
        return GaussianProcess(random_state=seed).set_params(**own_params(params))

    def validate(self, params: Params, problem: Problem) -> None:
        if type(noise := params.get("noise", 1)) not in (int, float) or noise <= 0:
            raise ValueError(f"noise must be a number above 0, not {noise!r}.")
        if (shape := params.get("shape", "smooth")) not in ("smooth", "rough"):
            raise ValueError(f"shape must be smooth or rough, not {shape!r}.")

    def default_search(self, problem: Problem) -> list[Params]:
        smooth = [{"shape": "smooth", "noise": noise} for noise in (0.2, 1.0, 5.0)]
        return smooth + [{"shape": "rough", "noise": 1.0}] * (problem.all_rows <= ROUGH_ROWS)

    def is_fast(self, params: Params) -> bool:
        return "random_state" not in params

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        """They share the columns' lengths, and those of one shape their covariances."""
        process = GaussianProcess(random_state=train.seed)
        rows = process.tune(train.x, train.y, train.weights)
        predictions = np.empty((len(candidates), len(query)))
        models = [self.estimator(params, 0) for params in candidates]
        for process.shape in {model.shape for model in models}:
            alike = [at for at, model in enumerate(models) if model.shape == process.shape]
            noises = [models[at].noise for at in alike]
            predictions[alike] = process.solve(*rows, noises).predict_each(query)
        return predictions


FAMILY = Kernel
