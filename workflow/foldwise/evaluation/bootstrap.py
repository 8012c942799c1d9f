"""Errors on new data, with intervals, by resampling blocks of rows."""

from dataclasses import dataclass

import numpy as np

RESAMPLES = 1000
MAX_TEST_BLOCKS = 1000
QUANTILES = (0.025, 0.975)
HUGE = 1e300  # an overflowed sum still has to lose, where infinity times no weight would be NaN


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def _resamples(blocks: int, seed: int) -> np.ndarray:
    """Resamples x blocks: how often each is drawn."""
    drawn = np.random.RandomState(seed).randint(blocks, size=(RESAMPLES, blocks))
    return np.array([np.bincount(one, minlength=blocks) for one in drawn], dtype=float)


def corrected_for_selection(errors: np.ndarray, rows: np.ndarray, seed: int) -> Estimate:
    """BBC-CV: pick the best candidate on a resample, and score it on the blocks left out.

    Both arguments are candidates x blocks: sums of squared errors, and numbers of rows.
    """
    scored = rows.all(axis=0)
    errors, rows = errors[:, scored].clip(max=HUGE), rows[:, scored]
    drawn = _resamples(errors.shape[1], seed)
    drawn = drawn[(drawn == 0).any(axis=1)]
    picked = ((drawn @ errors.T) / (drawn @ rows.T)).argmin(axis=1)
    left_out = drawn == 0
    scores = np.sqrt(
        (errors[picked] * left_out).sum(axis=1) / (rows[picked] * left_out).sum(axis=1)
    )
    low, high = np.quantile(scores, QUANTILES)
    # A rare resample picks a candidate that explodes on one row. It counts, but cannot dominate.
    return Estimate(float(scores.clip(low, high).mean()), float(low), float(high))


def with_interval(errors: np.ndarray, units: np.ndarray, seed: int) -> Estimate:
    """The RMSE of these errors. Rows of one unit are resampled together."""
    unit = np.unique(units, return_inverse=True)[1]
    block = unit * min(MAX_TEST_BLOCKS, unit.max() + 1) // (unit.max() + 1)
    squared, rows = np.bincount(block, errors**2), np.bincount(block)
    value = float(np.sqrt(squared.sum() / rows.sum()))
    if len(rows) < 2:
        return Estimate(value, np.nan, np.nan)
    drawn = _resamples(len(rows), seed)
    low, high = np.quantile(np.sqrt((drawn @ squared) / (drawn @ rows)), QUANTILES)
    return Estimate(value, float(low), float(high))
