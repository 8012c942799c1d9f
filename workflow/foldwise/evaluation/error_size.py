"""Models of how large a row's error will be, from its prediction and its features."""

from dataclasses import replace

import numpy as np

from foldwise.evaluation.band import Band, Columns, inputs_of
from foldwise.families.boosting.training import train
from foldwise.splitting.weights import among, mean_of

POWERS = np.arange(0, 1.3, 0.125)
FITTED_ROWS = 20_000
MOST_COLUMNS = 30


def fitted_sizes(errors: np.ndarray) -> np.ndarray:
    """The gamma loss takes no zero, and one wild row must not decide where errors are large.

    This shapes the intervals only. How wide they are comes from the errors as they were.
    """
    sizes = np.abs(errors)
    sizes = np.minimum(sizes, np.quantile(sizes, 0.99, method="lower") or sizes.max())
    return np.maximum(sizes, 0.01 * sizes.mean() or 1)


def as_a_power(base: Band, predictions: np.ndarray, sizes: np.ndarray, weights: np.ndarray) -> Band:
    """The likeliest power of the prediction."""
    offset = 0.02 * float(np.abs(predictions).mean()) or 1.0
    logs = np.log(np.abs(predictions) + offset)
    logs -= mean_of(logs, weights)
    power = min(POWERS, key=lambda one: mean_of(sizes / np.exp(one * logs), weights))
    return replace(base, power=float(power), offset=offset)


def telling_columns(columns: Columns, predictions: np.ndarray) -> list[str]:
    """Of many, those that go most with the prediction. The errors have no say in it."""
    if len(columns) <= MOST_COLUMNS:
        return list(columns)
    some = slice(None, None, -(-len(predictions) // 2000))
    centred = predictions[some] - predictions[some].mean()

    def link(name: str) -> float:
        values = np.ma.masked_invalid(columns[name][some]).anom().filled(0)
        return abs(values @ centred) / (np.linalg.norm(values) or 1)

    return sorted(columns, key=link, reverse=True)[:MOST_COLUMNS]


def with_trees(
    base: Band, predictions: np.ndarray, columns: Columns, sizes: np.ndarray, weights: np.ndarray
) -> Band:
    """A small LightGBM model of what `base` leaves unexplained."""
    some = slice(None, None, -(-len(sizes) // FITTED_ROWS))
    ratios = (sizes / base.sizes(predictions, columns))[some]
    settings = {
        "objective": "gamma",
        "learning_rate": 0.15,
        "num_leaves": int(np.clip(len(ratios) ** 0.5 / 6, 3, 24)),
        "min_child_samples": int(np.clip(len(ratios) / 25, 12, 50)),
        "feature_fraction_bynode": 0.5,
        "max_bin": 63,
        "seed": 0,
    }
    rounds = int(np.clip(len(ratios) ** 0.5 * 0.4, 15, 50))
    inputs = inputs_of(predictions, columns, list(columns))[some]
    booster = train(settings, inputs, ratios / ratios.mean(), among(weights, some), rounds)
    return replace(base, columns=list(columns), trees=booster.model_to_string())
