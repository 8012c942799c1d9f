"""Axis limits under which one wild value does not flatten the rest."""

import numpy as np
from numpy.typing import ArrayLike

Limits = tuple[float, float]


def padded(values: ArrayLike, share: float = 0.05) -> Limits:
    """Around the finite values; never empty, nor so narrow as to magnify rounding error."""
    known = np.ravel(values)[np.isfinite(np.ravel(values))]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
    flat = high - low <= 1e-12 * abs(high)
    margin = (abs(high) or 1) * share if flat else (high - low) * share
    return low - margin, high + margin


def up_to(ceiling: float, values: ArrayLike, share: float = 0.08) -> Limits:
    """Around the values below the ceiling, with room to pin the others to the edge."""
    values = np.ravel(values)
    if not (usual := values[values <= ceiling]).size:
        return padded(values, share)
    low, high = padded(usual, share)
    return low, high + (high - low) * 0.25 * (values > ceiling).any()


def around_bulk(values: ArrayLike) -> Limits:
    """Leaves out values that lie further from the middle 98% than it is wide."""
    values = np.ravel(values)[np.isfinite(np.ravel(values))]
    if not len(values):
        return padded(values)
    low, high = np.quantile(values, [0.01, 0.99])
    reach = high - low or np.inf
    return padded(values[(low - reach <= values) & (values <= high + reach)])


def round_ticks(low: float, high: float, most: int = 6) -> list[float]:
    power = 10 ** np.floor(np.log10((high - low) / most))
    step = next(power * size for size in (1, 2, 5, 10) if (high - low) / (power * size) <= most)
    return (np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step).tolist()


def curve_limits(targets: ArrayLike) -> Limits:
    """A polynomial may shoot off anywhere, so the points alone set the scale."""
    return padded(targets, 0.12)
