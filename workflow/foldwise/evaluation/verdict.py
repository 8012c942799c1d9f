"""Compare a model with the winner, paired by fold."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from foldwise.splitting.folds import Folds

CONFIDENCE = 0.95
TIE_MARGIN = 0.1  # of the winner's RMSE
ROUNDING = 1e-9


@dataclass(frozen=True)
class Comparison:
    gap_low: float
    gap_high: float
    verdict: str
    folds_lost: int


def compare(
    model: np.ndarray, winner: np.ndarray, target: np.ndarray, folds: Folds, comparisons: int
) -> Comparison:
    """From two models' out-of-fold predictions (repeats x rows), on the rows that both have."""
    shared = np.isfinite(model) & np.isfinite(winner)
    fold = (folds.labels + folds.per_repeat * np.arange(len(folds.labels))[:, None])[shared]
    rows = np.bincount(fold)
    own, best = (np.bincount(fold, np.square(one - target)[shared]) for one in (model, winner))
    if folds.leave_one_out:
        own_rmse, best_rmse = np.sqrt([own.sum() / rows.sum(), best.sum() / rows.sum()])
        # a² - b² = (a - b)(a + b), so these differences average to the gap in RMSE.
        gaps = (own - best) / rows.mean() / (own_rmse + best_rmse or 1)
    else:
        gaps, best_rmse = np.sqrt(own / rows) - np.sqrt(best / rows), np.sqrt(best / rows).mean()
    # Two models that agree to rounding error are the same model, however steady the difference.
    noise = ROUNDING * best_rmse + 1e-3 * ROUNDING * np.abs(target).max()
    gaps = gaps if np.abs(gaps).max() > noise else np.zeros(len(gaps))
    low, high = gap_interval(gaps, folds.validation_share, comparisons)
    verdict = "worse" if low > 0 else "tied" if high < TIE_MARGIN * best_rmse + noise else "unclear"
    return Comparison(low, high, verdict, int((gaps > 0).sum()))


def gap_interval(gaps: np.ndarray, share: float, comparisons: int) -> tuple[float, float]:
    """Nadeau and Bengio's variance, since folds share training rows; Bonferroni's correction."""
    error = gaps.std(ddof=1) * np.sqrt(1 / len(gaps) + share)
    margin = stdtrit(len(gaps) - 1, 1 - (1 - CONFIDENCE) / (2 * comparisons)) * error
    return float(gaps.mean() - margin), float(gaps.mean() + margin)
