"""Scores as weighted sums of a loss. A fold is reduced as it arrives, so memory stays flat."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise.config.metrics import METRICS, RMSE, Metric
from foldwise.splitting.folds import Folds
from foldwise.splitting.split import Split
from foldwise.splitting.weights import or_ones

EVERY_ROW = slice(None)


@dataclass(frozen=True)
class Scoring:
    """A metric on a set of rows. Errors are predicted minus actual, with the rows last."""

    metric: Metric
    target: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, metric: str, split: Split, rows: pd.DataFrame | None = None) -> "Scoring":
        """On some of the split's rows, by default the training rows."""
        rows = split.train if rows is None else rows
        target = rows[split.roles.target].to_numpy(float)
        return cls(METRICS[metric], target, or_ones(split.weights_of(rows), len(rows)))

    def among(self, rows: Any) -> "Scoring":
        return replace(self, target=self.target[rows], weights=self.weights[rows])

    @property
    def in_rmse(self) -> "Scoring":
        return replace(self, metric=RMSE)

    @property
    def measures(self) -> dict[str, "Scoring"]:
        """Tables give each score in the metric and as RMSE, in columns that end in these names."""
        return {"score": self, "rmse": self.in_rmse}

    def losses(self, errors: np.ndarray, rows: Any = EVERY_ROW) -> np.ndarray:
        """Each times its row's weight."""
        with np.errstate(over="ignore"):
            return self.metric.loss(errors, self.target[rows]) * self.weights[rows]

    def score(self, errors: np.ndarray, rows: Any = EVERY_ROW) -> Any:
        return self.of_sums(self.losses(errors, rows).sum(axis=-1), self.weights[rows].sum())

    def of_sums(self, loss: Any, weight: Any) -> Any:
        return np.sqrt(loss / weight) if self.metric.root else loss / weight

    def slope(self, one: Any, other: Any) -> Any:
        """The difference in mean loss for each unit of difference between these two scores."""
        return np.where(one + other > 0, one + other, 1) if self.metric.root else 1

    def rounding_error(self) -> float:
        """The score of errors that only the precision of floats explains."""
        size = np.abs(self.target) if self.metric.emphasis else np.abs(self.target).max()
        return float(self.score(np.broadcast_to(1e-12 * size, self.target.shape)))


@dataclass(frozen=True)
class FoldLosses:
    """One fold's sums, over the blocks that it has rows of. `losses` are candidates x blocks."""

    blocks: np.ndarray
    weights: np.ndarray
    losses: dict[str, np.ndarray]

    @classmethod
    def of(
        cls, errors: np.ndarray, rows: np.ndarray, scoring: Scoring, folds: Folds
    ) -> "FoldLosses":
        present, place = np.unique(folds.blocks[rows], return_inverse=True)

        def by_block(one: Scoring) -> np.ndarray:
            return np.array([np.bincount(place, row) for row in one.losses(errors, rows)])

        own = by_block(scoring)
        losses = {
            "score": own,
            "rmse": own if scoring.metric == RMSE else by_block(scoring.in_rmse),
        }
        return cls(present, np.bincount(place, scoring.weights[rows]), losses)


def scores_of(errors: np.ndarray, folds: Folds, scoring: Scoring) -> dict[str, Any]:
    """From one candidate's errors, as repeats x rows."""
    rows = ((folds.repeat_of(fold), folds.validation(fold)) for fold in range(len(folds)))
    by_fold = (FoldLosses.of(errors[None, repeat, at], at, scoring, folds) for repeat, at in rows)
    return summarise(by_fold, folds, scoring)


def summarise(by_fold: Iterable[FoldLosses], folds: Folds, scoring: Scoring) -> dict[str, Any]:
    """The scores of a `Record`. A candidate that failed on any fold has no score."""
    parts = list(by_fold)
    blocks, weights = int(folds.blocks.max()) + 1, np.array([one.weights.sum() for one in parts])
    found = {"block_weights": np.zeros(blocks)}
    for part in parts:
        found["block_weights"][part.blocks] += part.weights
    for name, measure in reversed(scoring.measures.items()):  # the metric's own `cv_se` stays
        totals = np.stack([part.losses[name].sum(axis=1) for part in parts], axis=1)
        totals[~np.isfinite(totals).all(axis=1)] = np.nan
        found[f"block_{name}"] = np.zeros((len(totals), blocks))
        for part in parts:
            found[f"block_{name}"][:, part.blocks] += part.losses[name]
        found[f"fold_{name}"] = scores = measure.of_sums(totals, weights)
        if folds.leave_one_out:
            found[f"cv_{name}"], found["cv_se"] = _pooled(totals, weights, measure)
        else:
            found[f"cv_{name}"] = scores.mean(axis=1)
            # Repeats score the same rows again, so they do not make the estimate surer.
            found["cv_se"] = scores.std(axis=1, ddof=1) / np.sqrt(folds.per_repeat)
    return found


def _pooled(totals: np.ndarray, weights: np.ndarray, scoring: Scoring) -> tuple[Any, Any]:
    mean = totals.sum(axis=1) / weights.sum()
    with np.errstate(over="ignore"):
        spread = (totals - mean[:, None] * weights).std(axis=1, ddof=1) / weights.mean()
    score = scoring.of_sums(mean, 1)
    return score, spread / np.sqrt(len(weights)) / scoring.slope(score, score)
