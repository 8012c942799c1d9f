"""The error to expect of the winner on new rows."""

import json

import numpy as np
from scipy.special import stdtrit

from foldwise.evaluation.bootstrap import QUANTILES, Estimate, Selection
from foldwise.evaluation.dependence import Dependence, clusters_of
from foldwise.evaluation.standings import Standings
from foldwise.fitting.record import Record
from foldwise.fitting.scores import Scoring

FEWEST_ROWS_IN_A_PERIOD = 5
MOST_RATIO = 5  # two or three folds would otherwise allow anything


def expected_errors(standings: Standings, seed: int) -> dict[str, Estimate]:
    """By measure: its pooled out-of-fold score, corrected for its having been picked."""
    records, winner = standings.distinct, standings.winner
    shared = min(len(record.block_weights) for record in records)
    scored = np.flatnonzero(np.all([record.block_weights[:shared] for record in records], axis=0))
    weights = winner.block_weights[scored]
    selection = Selection(weights, seed)

    def losses_of(record: Record) -> np.ndarray:
        """As if on the winner's rows, where a sample stood for them in one search."""
        return record.block_score[:, scored] * (weights / record.block_weights[scored])

    def own_optimism(record: Record) -> float:
        fitted = np.isfinite(record.cv_score)
        return selection.optimism(losses_of(record)[fitted], int(fitted[: record.best].sum()))

    def inherited(record: Record) -> float:
        """A blend's members were picked on the very folds that score it."""
        if record.family != "blend":
            return 1.0
        shares = json.loads(record.params[0])["weights"]
        return sum(shares[one.name] * own_optimism(one) for one in records if one.name in shares)

    pool = [losses_of(one)[np.isfinite(one.cv_score)] * inherited(one) for one in records]
    leader = losses_of(winner)[None, winner.best] * inherited(winner)
    factor = inherited(winner) * selection.optimism(np.concatenate([leader, *pool]), leader=0)
    # RMSE beside another metric is taken to be flattered by as much as the metric's score is.
    factors = {"score": factor, "rmse": standings.scoring.of_sums(factor, 1) ** 2}
    rows = np.flatnonzero(np.isfinite(winner.out_of_fold[0]))
    errors = winner.out_of_fold[0, rows] - standings.scoring.target[rows]
    clusters, estimates = clusters_of(standings.split, rows), {}
    for name, measure in standings.scoring.measures.items():
        losses = getattr(winner, f"block_{name}")[winner.best, scored] * factors[name]
        estimates[name] = estimate = selection.estimate(losses, measure)
        if clusters is not None and 0 < estimate.value < np.inf:
            spread = _among_periods if standings.split.folds.in_time else _among_groups
            low, high = estimate.value * spread(errors, measure.among(rows), clusters)
            estimates[name] = Estimate(
                estimate.value, min(low, estimate.low), max(high, estimate.high)
            )
    return estimates


def _among_groups(errors: np.ndarray, scoring: Scoring, groups: np.ndarray) -> np.ndarray:
    """The interval's ends over the score. A bootstrap of few groups never leaves their range."""
    factors = Dependence.of(errors, scoring.weights, groups).loss_factors(QUANTILES)
    return factors if scoring.metric.unit == "none" else np.sqrt(factors)


def _among_periods(errors: np.ndarray, scoring: Scoring, folds: np.ndarray) -> np.ndarray:
    """The same for the score of the next period, which is one more draw of the folds' scores."""
    count = int(np.clip(len(folds) // FEWEST_ROWS_IN_A_PERIOD, 2, folds.max() + 1))
    period = folds * count // (folds.max() + 1)
    sums = np.bincount(period, scoring.losses(errors)), np.bincount(period, scoring.weights)
    logs = np.log((scoring.of_sums(*sums) / scoring.score(errors)).clip(1 / MOST_RATIO))
    margin = stdtrit(count - 1, QUANTILES[1]) * logs.std(ddof=1) * np.sqrt(1 + 1 / count)
    return np.exp(logs.mean() + np.array([-1, 1]) * min(margin, np.log(MOST_RATIO)))
