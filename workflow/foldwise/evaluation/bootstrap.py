"""Errors on new data, with intervals, by resampling blocks of rows."""

import numpy as np

from foldwise.evaluation.estimate import Estimate
from foldwise.fitting.scores import Scoring

RESAMPLES = 1000
MAX_TEST_BLOCKS = 1000
QUANTILES = (0.025, 0.975)
WILD_SHARE = 0.05  # of the leader's whole loss


def _resamples(blocks: int, seed: int) -> np.ndarray:
    """Resamples x blocks: how often each is drawn."""
    drawn = np.random.RandomState(seed).randint(blocks, size=(RESAMPLES, blocks))
    return np.array([np.bincount(one, minlength=blocks) for one in drawn], dtype=float)


class Selection:
    """BBC-CV: pick the best candidate on a resample of the blocks, and score it on the others.

    Losses are weighted sums, as candidates x blocks.
    """

    def __init__(self, weights: np.ndarray, seed: int) -> None:
        drawn = _resamples(len(weights), seed)
        self._weights, self._drawn = weights, drawn[(drawn == 0).any(axis=1)]
        self._left_out = (self._drawn == 0).astype(float)

    def optimism(self, losses: np.ndarray, leader: int) -> float:
        """By what factor the leader's loss is too low, for its having been picked from these.

        A rival that explodes on one block would be picked whenever that block is left out. It was
        never a contender, and says nothing about the leader.
        """
        own = losses[leader]
        ordinary = 2 * np.sort(own)[-4:][0]  # about its worst block, were none of its own wild
        wild = (losses - np.maximum(own, ordinary)).max(axis=1) > WILD_SHARE * own.sum()
        contenders = losses[~wild]
        picked = (self._drawn @ contenders.T).argmin(axis=1)
        fair, flattered = (contenders[picked] * self._left_out).sum(), (self._left_out @ own).sum()
        return max(float(fair / flattered), 1.0) if flattered else 1.0

    def estimate(self, losses: np.ndarray, scoring: Scoring) -> Estimate:
        """The pooled score of one candidate's losses, and how far new rows may differ from it."""
        value = float(scoring.of_sums(losses.sum(), self._weights.sum()))
        scores = scoring.of_sums(self._left_out @ losses, self._left_out @ self._weights)
        low, high = np.quantile(scores, QUANTILES)
        return Estimate(value, min(float(low), value), max(float(high), value))


def with_interval(errors: np.ndarray, scoring: Scoring, units: np.ndarray, seed: int) -> Estimate:
    """The score of these errors. Rows of one unit are resampled together."""
    unit = np.unique(units, return_inverse=True)[1]
    block = unit * min(MAX_TEST_BLOCKS, unit.max() + 1) // (unit.max() + 1)
    losses = np.bincount(block, scoring.losses(errors))
    weights = np.bincount(block, scoring.weights)
    value = float(scoring.of_sums(losses.sum(), weights.sum()))
    if len(weights) < 2:
        return Estimate(value, np.nan, np.nan)
    drawn = _resamples(len(weights), seed)
    low, high = np.quantile(scoring.of_sums(drawn @ losses, drawn @ weights), QUANTILES)
    return Estimate(value, float(low), float(high))
