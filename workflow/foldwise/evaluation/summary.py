"""The study's answer and its provenance, as summary.json holds them."""

import json
from typing import Any

import numpy as np
import pandas as pd

from foldwise.config.catalog import FAMILIES
from foldwise.config.settings import Study
from foldwise.evaluation.bootstrap import with_interval
from foldwise.evaluation.estimate import Estimate
from foldwise.evaluation.expectation import Expectations
from foldwise.evaluation.explanations import rows_explained
from foldwise.evaluation.forecast import Forecast
from foldwise.evaluation.intervals import Intervals
from foldwise.evaluation.leads import fold_leads
from foldwise.evaluation.standings import Standings, score_of, simplest_within
from foldwise.evaluation.wild import wild_shares
from foldwise.fitting.record import Record
from foldwise.fitting.scores import Scoring
from foldwise.splitting.dealing import MAX_BLOCKS_IN_TIME
from foldwise.splitting.split import Split
from foldwise.splitting.weights import deviation_of, mean_of, median_of


def summarise(standings: Standings, study: Study, intervals: Intervals) -> dict[str, Any]:
    winner, split, seed = standings.winner, standings.split, study.split.seed
    scoring, floor = standings.scoring, standings.floor
    expectations = Expectations(standings, seed)
    expected = {record.name: expectations.of(record) for record in standings.fitted}
    scores = _scores(standings, expected[winner.name], seed)
    return {
        "winner": winner.name,
        "params": json.loads(winner.params[winner.best]),
        "tied": standings.named("tied"),
        "unclear": standings.named("unclear"),
        "failed": [record.name for record in standings.ranked if record.failure],
        "beats_mean": "mean" in standings.named("worse"),
        "floor": floor.name,
        "beats_floor": floor.name in standings.named("worse"),
        "simplest": _simplest(standings),
        "edges": winner.edges,
        "metric": study.metric,
        **scores,
        "floor_score": float(scoring.of_sums(floor.block_score.sum(), floor.block_weights.sum())),
        "typical_miss": typical_miss(winner, scoring),
        "miss_at_level": typical_miss(winner, scoring, study.interval),
        "coverage": intervals.test_coverage,
        "prediction_interval": intervals.described(),
        "by_lead": _by_lead(scores["expected_score"], standings, intervals),
        "final": {"model": study.final.model or winner.name} | _final(split, study),
        "wild": wild_shares(standings),
        "comparisons": len(standings.distinct) - 1,
        "candidates": sum(int(np.isfinite(one.cv_score).sum()) for one in standings.distinct),
        "design": _design(split),
        "explained": rows_explained(winner, split),
        "models": {one.name: _as_run(one, expected.get(one.name)) for one in standings.records},
    }


def _scores(standings: Standings, estimates: dict[str, Estimate], seed: int) -> dict[str, Any]:
    winner, split = standings.winner, standings.split
    found: dict[str, Any] = {}
    for name, expected in estimates.items():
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


def typical_miss(record: Record, scoring: Scoring, share: float = 0.5) -> float:
    """The absolute out-of-fold error that this share of the rows keep within."""
    repeats, rows = np.nonzero(np.isfinite(record.out_of_fold))
    misses = np.abs(record.out_of_fold[repeats, rows] - scoring.target[rows])
    if share == 0.5:
        return median_of(misses, scoring.weights[rows])
    return float(np.quantile(misses, share, weights=scoring.weights[rows], method="inverted_cdf"))


def _simplest(standings: Standings) -> dict[str, Any]:
    """Within one standard error of the best: the plainest kind of model, at its lowest degree."""
    winner = standings.winner
    limit = score_of(winner) + winner.cv_se[winner.best]
    options = [
        {"model": one.name, "params": json.loads(one.params[at])}
        | {"cv_rmse": one.cv_rmse[at].item(), "cv_score": one.cv_score[at].item()}
        for one in standings.comparable
        if not one.failure and (at := simplest_within(one, limit)) is not None
    ]
    tiers = {record.name: FAMILIES[record.family].tier for record in standings.records}
    return min(options, key=lambda one: (tiers[one["model"]], one["params"].get("degree", 1)))


def _by_lead(expected: float, standings: Standings, intervals: Intervals) -> list[dict[str, float]]:
    """The error to expect at the next time, at the end of a fold, and at three times that."""
    if not (growth := intervals.band.growth):
        return []
    leads = np.unique([1, growth.reach, 3 * growth.reach])
    metric, usual = standings.scoring.metric, growth(fold_leads(standings.split, intervals.rows))
    power = 2 if metric.root or metric.unit == "none" else 1
    scores = expected * standings.scoring.of_sums(growth(leads) ** power, np.mean(usual**power))
    return [{"lead": int(at), "score": float(one)} for at, one in zip(leads, scores, strict=True)]


def _final(split: Split, study: Study) -> dict[str, Any]:
    """Of the rows that the model which predicts is fitted on."""
    known = split.with_test_rows(len(split.test)) if study.predicts_from_all_rows else split
    return {
        "rows": "train" if known is split else "all",
        "target_range": [known.train_target.min().item(), known.train_target.max().item()],
        "forecast": Forecast.of(known).described() if split.roles.time else None,
    }


def _test_units(split: Split) -> np.ndarray:
    if not split.roles.time:
        return pd.factorize(split.test_units)[0]
    times = split.test_units - split.test_units.min()
    return times * MAX_BLOCKS_IN_TIME // (times.max() + 1)


def _copies_together(split: Split) -> bool:
    plain = not (split.roles.group or split.roles.time or split.roles.near)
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
        "series": split.roles.series,
        "near": split.roles.near,
        "copies_together": _copies_together(split),
        "folds": split.folds.per_repeat,
        "repeats": len(split.folds.labels),
        "leave_one_out": split.folds.leave_one_out,
    }


def _as_run(record: Record, estimates: dict[str, Estimate] | None) -> dict[str, Any]:
    expected = estimates["score"] if estimates else None
    return {
        "family": record.family,
        "expected_score": expected and expected.value,
        "expected_score_interval": expected and [expected.low, expected.high],
        "candidates": len(record.params),
        "default_search": record.default_search,
        "made_from": record.made_from,
        "slow": record.slow,
        "ignores_weights": record.ignores_weights,
        "searched_rows": record.searched_rows,
        "features": record.features,
        "bias_variance": record.bias_variance,
    }
