"""Rank a study's models, and lay their records out as tables."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foldwise.config.catalog import FAMILIES
from foldwise.config.metrics import METRICS
from foldwise.evaluation.verdict import Comparison, compare
from foldwise.features.definitions import as_labels
from foldwise.fitting.record import Record
from foldwise.fitting.scores import Scoring, scores_of
from foldwise.splitting.split import Split
from foldwise.splitting.weights import deviation_of
from foldwise.store.outputs import TABLES
from foldwise.store.tables import as_table


def score_of(record: Record) -> float:
    return np.inf if record.failure else float(record.cv_score[record.best])


def simplest_within(record: Record, limit: float) -> int | None:
    return next((at for at in record.simplest_first if record.cv_score[at] <= limit), None)


@dataclass(frozen=True)
class Standings:
    """`records` come simplest first."""

    records: list[Record]
    split: Split
    metric: str

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring.of(self.metric, self.split)

    @cached_property
    def test_scoring(self) -> Scoring:
        return Scoring.of(self.metric, self.split, self.split.test)

    @cached_property
    def comparable(self) -> list[Record]:
        """Scored on the rows that all of them validated, which on a large table are a sample."""
        fitted = [record for record in self.records if not record.failure]
        shared: Any = np.isfinite([record.out_of_fold[0] for record in fitted]).all(axis=0)
        folds, scoring = self.split.folds.among(shared), self.scoring.among(shared)
        validated = (self.split.folds.labels[0] >= 0).sum()

        def rescored(record: Record) -> Record:
            if record.failure or (record.searched_rows == len(shared)) == (
                shared.sum() == validated
            ):
                return record
            scores = scores_of(record.out_of_fold[:, shared] - scoring.target, folds, scoring)
            own = {name: getattr(record, name) for name in ("cv_score", "cv_rmse", "cv_se")}
            ratios = {name: scores[name][0] / (one[record.best] or 1) for name, one in own.items()}
            return replace(record, **{name: one * ratios[name] for name, one in own.items()})

        return list(map(rescored, self.records))

    @cached_property
    def ranked(self) -> list[Record]:
        """Best first. Of models that differ only by rounding error, the simpler one leads."""
        noise = self.scoring.rounding_error()
        waiting, order = [record for record in self.comparable if not record.same_as], []
        while waiting:
            lowest = min(map(score_of, waiting))
            equal = (score_of(one) <= lowest * (1 + 1e-12) + noise for one in waiting)
            order.append(waiting.pop(list(equal).index(True)))
            order += [record for record in self.comparable if record.same_as == order[-1].name]
        return order

    @property
    def winner(self) -> Record:
        return self.ranked[0]

    @cached_property
    def fitted(self) -> list[Record]:
        return [record for record in self.ranked if not record.failure]

    @property
    def floor(self) -> Record:
        """The best of the models that use no feature."""
        return next(record for record in self.ranked if FAMILIES[record.family].tier == 0)

    @cached_property
    def distinct(self) -> list[Record]:
        """Without a blend that is one of the other models."""
        return [record for record in self.fitted if not record.same_as]

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        best, *rivals = self.distinct
        shared = best.out_of_fold, self.scoring, self.split.folds, len(rivals)
        found = {best.name: Comparison(0.0, 0.0, "best", 0)}
        found |= {rival.name: compare(rival.out_of_fold, *shared) for rival in rivals}
        copies = (record for record in self.fitted if record.same_as)
        return found | {one.name: _as_copy(found[one.same_as]) for one in copies}

    def named(self, verdict: str) -> list[str]:
        return [name for name, found in self.comparisons.items() if found.verdict == verdict]

    def tables(self) -> dict[str, pd.DataFrame]:
        own_rows = {record.name: record for record in self.records}
        scored = [own_rows[record.name] for record in self.ranked if record.params]
        periods = _periods(self.split)
        own = {
            "leaderboard": as_table("leaderboard", list(map(self._leaderboard_row, self.ranked))),
            "candidates": pd.concat(map(_candidates, scored)),
            "fold_scores": pd.concat(_fold_scores(one, periods) for one in scored),
        }
        own["leaderboard"]["folds_lost"] = own["leaderboard"]["folds_lost"].astype("Int64")
        others = [name for name in TABLES["cross_validate"] if name not in (*own, "slices")]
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
        scored = ~np.isnan(record.on_train)
        errors = (record.on_train - self.scoring.target)[scored]
        limit = score_of(record) + record.cv_se[record.best]
        simplest = simplest_within(record, limit)
        notes = [f"{edge}." for edge in record.edges]
        if failed := sum(map(bool, record.notes)):
            notes.append(f"{failed} of {len(record.notes)} candidates failed: see candidates.csv.")
        notes += [f"Its {name} could not be made; see its log." for name in record.undrawn]
        notes += ["It takes no weights, so it was fitted without them."] * record.ignores_weights
        notes += [f"It is {record.same_as} alone."] * bool(record.same_as)
        for name, measure in self.scoring.measures.items():
            row[f"cv_{name}"] = getattr(record, f"cv_{name}")[record.best]
            row[f"train_{name}"] = measure.score(errors, scored)
        row |= {
            "params": record.params[record.best],
            "cv_se": record.cv_se[record.best],
            "simplest_params": record.params[record.best if simplest is None else simplest],
            "note": " ".join(notes),
        }
        return row | self._test_scores(record) | asdict(self.comparisons[record.name])

    def _test_scores(self, record: Record) -> dict[str, float]:
        test = self.test_scoring
        if not len(test.target):
            return {}
        errors = record.on_test - test.target
        measures = test.measures | {"mae": replace(test, metric=METRICS["mae"])}
        scores = {f"test_{name}": float(one.score(errors)) for name, one in measures.items()}
        spread = deviation_of(test.target, test.weights) if np.ptp(test.target) else np.nan
        return scores | {"test_r2": 1 - (scores["test_rmse"] / spread) ** 2}


def _as_copy(original: Comparison) -> Comparison:
    return original if original.verdict == "worse" else replace(original, verdict="same")


def _candidates(record: Record) -> pd.DataFrame:
    scores = pd.Series(record.cv_score).iloc[record.simplest_first]
    table = {
        "model": record.name,
        "params": record.params,
        "cv_rmse": record.cv_rmse,
        "cv_score": record.cv_score,
        "cv_sd": record.fold_score.std(axis=1, ddof=1),
        "rank": scores.rank(method="first").sort_index().astype("Int64"),
        "note": record.notes,
    }
    return as_table("candidates", table).sort_values("rank", kind="stable")


def _periods(split: Split) -> pd.DataFrame:
    """In time, each fold's first and last time."""
    if not split.roles.time:
        return pd.DataFrame()
    spans = split.train[split.roles.time].groupby(split.folds.labels[0]).agg(["min", "max"])
    return pd.DataFrame({"from": as_labels(spans["min"]), "to": as_labels(spans["max"])})


def _fold_scores(record: Record, periods: pd.DataFrame) -> pd.DataFrame:
    candidate, fold = np.indices(record.fold_rmse.shape).reshape(2, -1)
    params = pd.Series(record.params).take(candidate).to_numpy()
    table = {"model": record.name, "params": params, "fold": fold}
    scores = {"rmse": record.fold_rmse.ravel(), "score": record.fold_score.ravel()}
    dated = {name: times.loc[fold].to_numpy() for name, times in periods.items()}
    return as_table("fold_scores", table | scores | dated)
