"""One LightGBM fit, with the same result on every run."""

from typing import Any

import lightgbm
import numpy as np

from foldwise.features.encoder import Encoding
from foldwise.splitting.weights import Weights

ENCODING = Encoding(max_indicators=2, max_ranked=32, calendar_as_numbers=True)
REPEATABLE: dict[str, Any] = {
    "n_jobs": 1,
    "verbose": -1,
    "deterministic": True,
    "force_col_wise": True,
}


def train(
    settings: dict[str, Any], x: np.ndarray, y: np.ndarray, weights: Weights, rounds: int
) -> lightgbm.Booster:
    settings = REPEATABLE | {"metric": "None", "min_data_in_bin": 1} | settings
    rows = lightgbm.Dataset(x, y, weight=weights)
    return lightgbm.train(settings, rows, rounds, keep_training_booster=True).free_dataset()
