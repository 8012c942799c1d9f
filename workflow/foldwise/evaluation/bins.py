"""A histogram that shows both the bulk of the values and their outliers."""

import numpy as np
import pandas as pd

FENCE = 3  # interquartile ranges
WIDE_BINS = 40


def binned(values: np.ndarray) -> pd.DataFrame:
    """`low`, `high`, `rows` and `bulk`. A bulk that takes under half the range has finer bins."""
    least, span = values.min(), np.ptp(values)
    shifted = values - least  # bins far from zero could be narrower than a float's steps
    whole, (low, high) = not (shifted % 1).any(), _bulk(shifted)
    if high - low >= span / 2 or (whole and span <= WIDE_BINS):
        low, high = 0, span
    count = int(np.clip(np.sqrt(len(values)), 8, 50))
    fine = np.linspace(low, high or 1, count + 1)
    if whole and high - low < 1e6:  # or some bins would hold more whole numbers than others
        step = 1 if high - low <= WIDE_BINS else np.ceil((high - low + 1) / count)
        fine = np.arange(low - 0.5, high + step, step)
    wide = np.linspace(0, span, WIDE_BINS + 1)
    edges = np.concatenate([wide[wide < fine[0]], fine, wide[wide > fine[-1]]])
    bulk = (fine[0] <= edges[:-1]) & (edges[1:] <= fine[-1])
    table = {"low": edges[:-1] + least, "high": edges[1:] + least}
    return pd.DataFrame(table | {"rows": np.histogram(shifted, edges)[0], "bulk": bulk})


def _bulk(values: np.ndarray) -> tuple[float, float]:
    """The least and the most inside the fences. Where most are equal, the others set those."""
    others = values[values != np.median(values)]
    for some in (values, others) if len(others) else ():
        lower, upper = np.quantile(some, [0.25, 0.75])
        margin = FENCE * (upper - lower)
        inside = values[(lower - margin <= values) & (values <= upper + margin)]
        if np.ptp(inside):
            return min(inside.min(), np.median(values)), max(inside.max(), np.median(values))
    return values.min(), values.max()
