"""Weights of rows. None stands for equal weights, so that those change no number at all."""

from typing import Any, TypeAlias

import numpy as np

Weights: TypeAlias = np.ndarray | None


def among(weights: Weights, rows: Any = slice(None)) -> Weights:
    """The weights of some rows, scaled to a mean of 1."""
    if weights is None or not len(taken := weights[rows]) or taken.min() == taken.max():
        return None
    return taken / taken.mean()


def or_ones(weights: Weights, rows: int) -> np.ndarray:
    return np.ones(rows) if weights is None else weights


def mean_of(values: np.ndarray, weights: Weights, axis: int = -1) -> Any:
    return np.average(values, axis=axis, weights=weights)


def deviation_of(values: np.ndarray, weights: Weights) -> Any:
    """The standard deviation, of each column if there are several."""
    return np.sqrt(mean_of(np.square(values - mean_of(values, weights, 0)), weights, 0))


def median_of(values: np.ndarray, weights: Weights) -> float:
    """With whole weights, that of the rows repeated so often."""
    if weights is None:
        return float(np.median(values))
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    middle = np.searchsorted(running, running[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12]))
    return float(values[order[middle]].mean())


def keywords_for(estimator: Any, weights: Weights) -> dict[str, Any]:
    """The arguments of `fit` that hand the weights to each part of an estimator that takes them."""
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if weights is None:
        return {}
    if not isinstance(estimator, Pipeline):
        return {"sample_weight": weights} if has_fit_parameter(estimator, "sample_weight") else {}
    steps = estimator.steps
    return {
        f"{name}__{key}": weights for name, step in steps for key in keywords_for(step, weights)
    }
