"""Compare a model with the winner, paired by fold."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import stdtrit

from foldwise.evaluation.estimate import TIE_MARGIN
from foldwise.fitting.scores import Scoring
from foldwise.splitting.folds import Folds

CONFIDENCE = 0.95
FOLDS_FOR_A_CLEAN_SWEEP = 10  # an equal model loses so many in a row once in a thousand times
ROUNDING = 1e-9


@dataclass(frozen=True)
class Comparison:
    gap_low: float
    gap_high: float
    verdict: str
    folds_lost: int


def compare(
    model: np.ndarray, winner: np.ndarray, scoring: Scoring, folds: Folds, comparisons: int
) -> Comparison:
    """From two models' out-of-fold predictions (repeats x rows), on the rows that both have."""
    repeats, rows = np.nonzero(np.isfinite(model) & np.isfinite(winner))
    fold = folds.labels[repeats, rows] + folds.per_repeat * repeats
    weights = np.bincount(fold, scoring.weights[rows])
    errors = (one[repeats, rows] - scoring.target[rows] for one in (model, winner))
    own, best = (np.bincount(fold, scoring.losses(one, rows)) for one in errors)
    if folds.leave_one_out:
        own_score, best_score = scoring.of_sums(np.array([own.sum(), best.sum()]), weights.sum())
        gaps = (own - best) / weights.mean() / scoring.slope(own_score, best_score)
    else:
        own, best = scoring.of_sums(own, weights), scoring.of_sums(best, weights)
        gaps, best_score = own - best, best.mean()
    # Two models that agree to rounding error are the same model, however steady the difference.
    noise = ROUNDING * best_score + scoring.rounding_error()
    gaps = gaps if np.abs(gaps).max() > noise else np.zeros(len(gaps))
    interval = partial(gap_interval, share=folds.validation_share, comparisons=comparisons)
    low, high = interval(gaps)
    if gaps.any():
        low = max(low, min(_despite_wild_folds(gaps, best, folds, interval), gaps.mean()))
    close = high < TIE_MARGIN * best_score + noise
    verdict = "worse" if low > 0 else "tied" if close else "unclear"
    return Comparison(low, high, verdict, int((gaps > 0).sum()))


def _despite_wild_folds(gaps: np.ndarray, best: np.ndarray, folds: Folds, interval: Any) -> float:
    """Another lower end for the gap. A fold that a model loses by far must not speak for it."""
    lows = [-np.inf]
    if gaps.min() > 0 and folds.per_repeat >= FOLDS_FOR_A_CLEAN_SWEEP:
        lows.append(gaps.min())
    if not folds.leave_one_out and best.min() > 0 and (best + gaps).min() > 0:
        ratios = np.log1p(gaps / best)
        if (typical := np.median(ratios)) > 0:
            lows.append(np.median(best) * np.expm1(interval(np.minimum(ratios, 2 * typical))[0]))
    return float(max(lows))


def gap_interval(gaps: np.ndarray, share: float, comparisons: int) -> tuple[float, float]:
    """Nadeau and Bengio's variance, since folds share training rows; Bonferroni's correction."""
    error = gaps.std(ddof=1) * np.sqrt(1 / len(gaps) + share)
    margin = stdtrit(len(gaps) - 1, 1 - (1 - CONFIDENCE) / (2 * comparisons)) * error
    return float(gaps.mean() - margin), float(gaps.mean() + margin)
