"""Rank a study's models, and lay their records out as tables."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foldwise.evaluation.verdict import ROUNDING, Comparison, compare
from foldwise.fitting.record import Record
from foldwise.fitting.scores import rmse
from foldwise.splitting.split import Split
from foldwise.store.outputs import TABLES
from foldwise.store.tables import as_table


def score_of(record: Record) -> float:
    return np.inf if record.failure else float(record.cv_rmse[record.best])


def simplest_within(record: Record, limit: float) -> int | None:
    return next((at for at in record.simplest_first if record.cv_rmse[at] <= limit), None)


@dataclass(frozen=True)
class Standings:
    """`records` come simplest first."""

    records: list[Record]
    split: Split

    @cached_property
    def ranked(self) -> list[Record]:
        """Best first. Of models that differ only by rounding error, the simpler one leads."""
        target = self.split.train_target
        noise = 1e-3 * ROUNDING * np.abs(target).max()
        waiting, order = list(self.records), []
        while waiting:
            lowest = min(map(score_of, waiting))
            equal = (score_of(one) <= lowest * (1 + 1e-12) + noise for one in waiting)
            order.append(waiting.pop(list(equal).index(True)))
        return order

    @property
    def winner(self) -> Record:
        return self.ranked[0]

    @cached_property
    def fitted(self) -> list[Record]:
        return [record for record in self.ranked if not record.failure]

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        best, rivals = self.winner, self.fitted[1:]
        shared = best.out_of_fold, self.split.train_target, self.split.folds, len(rivals)
        others = {rival.name: compare(rival.out_of_fold, *shared) for rival in rivals}
        return {best.name: Comparison(0.0, 0.0, "best", 0)} | others

    def named(self, verdict: str) -> list[str]:
        return [name for name, found in self.comparisons.items() if found.verdict == verdict]

    def tables(self) -> dict[str, pd.DataFrame]:
        scored = [record for record in self.ranked if record.params]
        own = {
            "leaderboard": as_table("leaderboard", list(map(self._leaderboard_row, self.ranked))),
            "candidates": pd.concat(map(_candidates, scored)),
            "fold_scores": pd.concat(map(_fold_scores, scored)),
        }
        own["leaderboard"]["folds_lost"] = own["leaderboard"]["folds_lost"].astype("Int64")
        others = [name for name in TABLES["cross_validate"] if name not in own]
        return own | {name: self._gathered(name) for name in others}

    def _gathered(self, table: str) -> pd.DataFrame:
        rows = [
            {"model": one.name} | row for one in self.fitted for row in one.tables.get(table, [])
        ]
        return as_table(table, rows)

    def _leaderboard_row(self, record: Record) -> dict[str, Any]:
        row: dict[str, Any] = {"model": record.name, "family": record.family}
        if record.failure:
            params = record.params[0] if record.params else "{}"
            return row | {"params": params, "verdict": "failed", "note": record.failure}
        errors = record.on_train - self.split.train_target
        limit = score_of(record) + record.cv_se[record.best]
        simplest = simplest_within(record, limit)
        notes = [f"{edge}." for edge in record.edges]
        if failed := sum(map(bool, record.notes)):
            notes.append(f"{failed} of {len(record.notes)} candidates failed: see candidates.csv.")
        row |= {
            "params": record.params[record.best],
            "cv_rmse": score_of(record),
            "cv_se": record.cv_se[record.best],
            "train_rmse": rmse(errors[~np.isnan(errors)]),
            "simplest_params": record.params[record.best if simplest is None else simplest],
            "note": " ".join(notes),
        }
        return row | self._test_scores(record) | asdict(self.comparisons[record.name])

    def _test_scores(self, record: Record) -> dict[str, float]:
        if not len(target := self.split.test_target):
            return {}
        errors = record.on_test - target
        score = float(rmse(errors))
        explained = 1 - score**2 / target.var() if target.var() else np.nan
        return {"test_rmse": score, "test_mae": np.abs(errors).mean(), "test_r2": explained}


def _candidates(record: Record) -> pd.DataFrame:
    scores = pd.Series(record.cv_rmse).iloc[record.simplest_first]
    table = {
        "model": record.name,
        "params": record.params,
        "cv_rmse": record.cv_rmse,
        "cv_sd": record.fold_rmse.std(axis=1, ddof=1),
        "rank": scores.rank(method="first").sort_index().astype("Int64"),
        "note": record.notes,
    }
    return as_table("candidates", table).sort_values("rank", kind="stable")


def _fold_scores(record: Record) -> pd.DataFrame:
    candidate, fold = np.indices(record.fold_rmse.shape).reshape(2, -1)
    params = pd.Series(record.params).take(candidate).to_numpy()
    table = {"model": record.name, "params": params, "fold": fold, "rmse": record.fold_rmse.ravel()}
    return as_table("fold_scores", table)
