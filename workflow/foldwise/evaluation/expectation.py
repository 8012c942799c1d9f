"""The error to expect of each model on new rows."""

import json

import numpy as np
from scipy.special import stdtrit

from foldwise.evaluation.bootstrap import QUANTILES, Selection
from foldwise.evaluation.dependence import Dependence, clusters_of
from foldwise.evaluation.estimate import Estimate
from foldwise.evaluation.standings import Standings
from foldwise.fitting.record import Record
from foldwise.fitting.scores import Scoring

FEWEST_ROWS_IN_A_PERIOD = 5
MOST_RATIO = 5  # two or three folds would otherwise allow anything


class Expectations:
    def __init__(self, standings: Standings, seed: int) -> None:
        self._standings, records = standings, standings.distinct
        self._records = {record.name: record for record in records}
        shared = min(len(record.block_weights) for record in records)
        self._blocks = np.flatnonzero(np.all([one.block_weights[:shared] for one in records], 0))
        self._weights = standings.winner.block_weights[self._blocks]
        self._selection = Selection(self._weights, seed)
        self._optimism = {name: self._own_optimism(one) for name, one in self._records.items()}

    def of(self, record: Record) -> dict[str, Estimate]:
        """By measure: its pooled out-of-fold score, corrected for its having been picked."""
        standings, record = self._standings, self._records[record.same_as or record.name]
        factor = self._inherited(record) * self._optimism[record.name]
        if record is standings.winner:  # it was picked from all models' candidates
            pool = [self._pool(one) * self._inherited(one) for one in self._records.values()]
            leader = self._losses(record)[None, record.best] * self._inherited(record)
            picked = self._selection.optimism(np.concatenate([leader, *pool]), leader=0)
            factor = self._inherited(record) * picked
        # RMSE beside another metric is taken to be flattered by as much as the metric's score is.
        factors = {"score": factor, "rmse": standings.scoring.of_sums(factor, 1) ** 2}
        rows = np.flatnonzero(np.isfinite(record.out_of_fold[0]))
        errors = record.out_of_fold[0, rows] - standings.scoring.target[rows]
        clusters, estimates = clusters_of(standings.split, rows), {}
        for name, measure in standings.scoring.measures.items():
            losses = self._losses(record, name)[record.best] * factors[name]
            estimates[name] = found = self._selection.estimate(losses, measure)
            if clusters is not None and 0 < found.value < np.inf:
                spread = _among_periods if standings.split.folds.in_time else _among_groups
                low, high = found.value * spread(errors, measure.among(rows), clusters)
                estimates[name] = Estimate(found.value, min(low, found.low), max(high, found.high))
        return estimates

    def _losses(self, record: Record, measure: str = "score") -> np.ndarray:
        """As if on the winner's rows, where a sample stood for them in one search."""
        scale = self._weights / record.block_weights[self._blocks]
        return getattr(record, f"block_{measure}")[:, self._blocks] * scale

    def _pool(self, record: Record) -> np.ndarray:
        return self._losses(record)[np.isfinite(record.cv_score)]

    def _own_optimism(self, record: Record) -> float:
        leader = int(np.isfinite(record.cv_score)[: record.best].sum())
        return self._selection.optimism(self._pool(record), leader)

    def _inherited(self, record: Record) -> float:
        """A blend's members were picked on the very folds that score it."""
        if record.family != "blend":
            return 1.0
        shares = json.loads(record.params[0])["weights"]
        return sum(shares[name] * one for name, one in self._optimism.items() if name in shares)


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
