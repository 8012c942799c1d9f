"""The study's answer and its provenance, as summary.json holds them."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from foldwise.config.catalog import FAMILIES
from foldwise.config.settings import Study
from foldwise.evaluation.bootstrap import corrected_for_selection, with_interval
from foldwise.evaluation.conformal import LEVEL, Band
from foldwise.evaluation.explanations import rows_explained
from foldwise.evaluation.standings import Standings, score_of, simplest_within
from foldwise.fitting.record import Record
from foldwise.splitting.copies import copy_sets
from foldwise.splitting.dealing import MAX_BLOCKS_IN_TIME
from foldwise.splitting.split import Split


def summarise(standings: Standings, study: Study) -> dict[str, Any]:
    winner, split, seed = standings.winner, standings.split, study.split.seed
    errors, rows = _all_candidates(standings.fitted)
    expected = corrected_for_selection(errors, rows, seed)
    band = Band.from_residuals(winner.out_of_fold, split.train_target, study.target_transform)
    summary = {
        "winner": winner.name,
        "params": json.loads(winner.params[winner.best]),
        "tied": standings.named("tied"),
        "unclear": standings.named("unclear"),
        "failed": [record.name for record in standings.ranked if record.failure],
        "beats_mean": "mean" in standings.named("worse"),
        "simplest": _simplest(standings),
        "edges": winner.edges,
        "cv_rmse": score_of(winner),
        "expected_rmse": expected.value,
        "expected_rmse_interval": [expected.low, expected.high],
        "test_rmse": None,
        "test_rmse_interval": None,
        "coverage": None,
        "prediction_interval": {"level": LEVEL} | asdict(band),
        "candidates": len(errors),
        "design": _design(split),
        "explained": rows_explained(winner, split),
        "models": {record.name: _as_run(record) for record in standings.records},
    }
    if len(split.test):
        test = with_interval(winner.on_test - split.test_target, _test_units(split), seed)
        summary["test_rmse"] = test.value
        summary["test_rmse_interval"] = None if np.isnan(test.low) else [test.low, test.high]
        summary["coverage"] = band.coverage(winner.on_test, split.test_target)
    return summary


def _all_candidates(records: list[Record]) -> tuple[np.ndarray, np.ndarray]:
    blocks = min(len(record.block_rows) for record in records)
    errors = [record.block_errors[np.isfinite(record.cv_rmse), :blocks] for record in records]
    counts = [record.block_rows[:blocks] for record in records]
    return np.concatenate(errors), np.repeat(counts, list(map(len, errors)), axis=0)


def _simplest(standings: Standings) -> dict[str, Any]:
    """Within one standard error of the best: the plainest kind of model, at its lowest degree."""
    winner = standings.winner
    limit = score_of(winner) + winner.cv_se[winner.best]
    options = [
        {"model": one.name, "params": json.loads(one.params[at]), "cv_rmse": one.cv_rmse[at].item()}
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
        return copy_sets(test.drop(columns=roles.identifiers))
    return np.arange(len(test))


def _copies_together(split: Split) -> bool:
    plain = not (split.roles.group or split.roles.time)
    return plain and bool(split.folds.units.max() + 1 < len(split.train))


def _design(split: Split) -> dict[str, Any]:
    return {
        "target": split.roles.target,
        "target_mean": split.train_target.mean().item(),
        "target_sd": split.train_target.std().item(),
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
        "slow": record.slow,
        "searched_rows": record.searched_rows,
        "features": record.features,
        "bias_variance": record.bias_variance,
    }
