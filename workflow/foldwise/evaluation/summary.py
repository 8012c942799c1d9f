"""The study's answer and its provenance, as summary.json holds them."""

import json
from typing import Any

import numpy as np
import pandas as pd

from foldwise.config.catalog import FAMILIES
from foldwise.config.settings import Study
from foldwise.evaluation.bootstrap import with_interval
from foldwise.evaluation.expectation import expected_errors
from foldwise.evaluation.explanations import rows_explained
from foldwise.evaluation.intervals import Intervals
from foldwise.evaluation.standings import Standings, score_of, simplest_within
from foldwise.evaluation.wild import wild_shares
from foldwise.fitting.record import Record
from foldwise.fitting.scores import Scoring
from foldwise.splitting.copies import copy_sets
from foldwise.splitting.dealing import MAX_BLOCKS_IN_TIME
from foldwise.splitting.split import Split
from foldwise.splitting.weights import deviation_of, mean_of, median_of


def summarise(standings: Standings, study: Study, intervals: Intervals) -> dict[str, Any]:
    winner, split, seed = standings.winner, standings.split, study.split.seed
    scoring, floor = standings.scoring, next(one for one in standings.records if one.name == "mean")
    return {
        "winner": winner.name,
        "params": json.loads(winner.params[winner.best]),
        "tied": standings.named("tied"),
        "unclear": standings.named("unclear"),
        "failed": [record.name for record in standings.ranked if record.failure],
        "beats_mean": "mean" in standings.named("worse"),
        "simplest": _simplest(standings),
        "edges": winner.edges,
        "metric": study.metric,
        **_scores(standings, seed),
        "floor_score": float(scoring.of_sums(floor.block_score.sum(), floor.block_weights.sum())),
        "typical_miss": _typical_miss(winner, scoring),
        "coverage": intervals.test_coverage,
        "prediction_interval": intervals.described(),
        "wild": wild_shares(standings),
        "comparisons": len(standings.distinct) - 1,
        "candidates": sum(int(np.isfinite(one.cv_score).sum()) for one in standings.distinct),
        "design": _design(split),
        "explained": rows_explained(winner, split),
        "models": {record.name: _as_run(record) for record in standings.records},
    }


def _scores(standings: Standings, seed: int) -> dict[str, Any]:
    winner, split = standings.winner, standings.split
    found: dict[str, Any] = {}
    for name, expected in expected_errors(standings, seed).items():
        found[f"cv_{name}"] = getattr(winner, f"cv_{name}")[winner.best].item()
        found[f"expected_{name}"] = expected.value
        found[f"expected_{name}_interval"] = [expected.low, expected.high]
        found[f"test_{name}"] = found[f"test_{name}_interval"] = None
        if len(split.test):
            errors = winner.on_test - split.test_target
            measure = standings.test_scoring.measures[name]
            test = with_interval(errors, measure, _test_units(split), seed)
            found[f"test_{name}"] = test.value
            found[f"test_{name}_interval"] = None if np.isnan(test.low) else [test.low, test.high]
    return found


def _typical_miss(winner: Record, scoring: Scoring) -> float:
    repeats, rows = np.nonzero(np.isfinite(winner.out_of_fold))
    misses = np.abs(winner.out_of_fold[repeats, rows] - scoring.target[rows])
    return median_of(misses, scoring.weights[rows])


def _simplest(standings: Standings) -> dict[str, Any]:
    """Within one standard error of the best: the plainest kind of model, at its lowest degree."""
    winner = standings.winner
    limit = score_of(winner) + winner.cv_se[winner.best]
    options = [
        {"model": one.name, "params": json.loads(one.params[at])}
        | {"cv_rmse": one.cv_rmse[at].item(), "cv_score": one.cv_score[at].item()}
        for one in standings.records
        if not one.failure and (at := simplest_within(one, limit)) is not None
    ]
    tiers = {record.name: FAMILIES[record.family].tier for record in standings.records}
    return min(options, key=lambda one: (tiers[one["model"]], one["params"].get("degree", 1)))


def _test_units(split: Split) -> np.ndarray:
    roles, test = split.roles, split.test
    if roles.group:
        return pd.factorize(test[roles.group], use_na_sentinel=False)[0]
    if roles.time:
        times = pd.factorize(test[roles.time], sort=True)[0]
        return times * MAX_BLOCKS_IN_TIME // (times.max() + 1)
    if _copies_together(split):
        return copy_sets(test.drop(columns=roles.not_compared))
    return np.arange(len(test))


def _copies_together(split: Split) -> bool:
    plain = not (split.roles.group or split.roles.time)
    return plain and bool(split.folds.units.max() + 1 < len(split.train))


def _design(split: Split) -> dict[str, Any]:
    return {
        "target": split.roles.target,
        "target_mean": mean_of(split.train_target, split.train_weights).item(),
        "target_sd": deviation_of(split.train_target, split.train_weights).item(),
        "target_range": [split.train_target.min().item(), split.train_target.max().item()],
        "weight": split.roles.weight,
        "train_rows": len(split.train),
        "test_rows": len(split.test),
        "group": split.roles.group,
        "time": split.roles.time,
        "copies_together": _copies_together(split),
        "folds": split.folds.per_repeat,
        "repeats": len(split.folds.labels),
        "leave_one_out": split.folds.leave_one_out,
    }


def _as_run(record: Record) -> dict[str, Any]:
    return {
        "family": record.family,
        "candidates": len(record.params),
        "default_search": record.default_search,
        "made_from": record.made_from,
        "slow": record.slow,
        "ignores_weights": record.ignores_weights,
        "searched_rows": record.searched_rows,
        "features": record.features,
        "bias_variance": record.bias_variance,
    }
