"""One LightGBM fit, with the same result on every run."""

from typing import Any

import lightgbm
import numpy as np

REPEATABLE: dict[str, Any] = {
    "n_jobs": 1,
    "verbose": -1,
    "deterministic": True,
    "force_col_wise": True,
}


def train(settings: dict[str, Any], x: np.ndarray, y: np.ndarray, rounds: int) -> lightgbm.Booster:
    settings = REPEATABLE | {"metric": "None", "min_data_in_bin": 1} | settings
    booster = lightgbm.train(settings, lightgbm.Dataset(x, y), rounds, keep_training_booster=True)
    return booster.free_dataset()
