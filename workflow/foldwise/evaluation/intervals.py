"""Learn a model's prediction intervals from its out-of-fold errors."""

import json
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foldwise.config.settings import Study
from foldwise.evaluation import error_size
from foldwise.evaluation.band import Band, columns_of
from foldwise.evaluation.band_choice import Errors, best_band
from foldwise.evaluation.dependence import clusters_of
from foldwise.evaluation.leads import Growth, fold_leads, leads_of_test_rows
from foldwise.features.planning import plan_recipe
from foldwise.features.recipe import Recipe
from foldwise.features.target import bounds_of
from foldwise.fitting.record import Record
from foldwise.splitting.split import Split
from foldwise.splitting.weights import mean_of, median_of, or_ones

PARTS = 4


@dataclass(frozen=True)
class Intervals:
    """`covered` says for the training `rows` whether an interval learned without them held them."""

    band: Band
    level: float
    rows: np.ndarray
    covered: np.ndarray
    half_width: float
    test_coverage: float | None

    @classmethod
    def learned(cls, record: Record, split: Split, study: Study, threads: int) -> "Intervals":
        rows = np.flatnonzero(np.isfinite(record.out_of_fold[0]))
        predictions, recipes = record.out_of_fold[0, rows], _recipes_of(record, split, study)
        columns = columns_of(recipes, split.train.take(rows))
        columns = {name: columns[name] for name in error_size.telling_columns(columns, predictions)}
        weights = or_ones(split.train_weights, len(split.train))[rows]
        target, growth, grown = split.train_target[rows], None, np.ones(len(rows))
        if split.roles.time:
            leads, sizes = fold_leads(split, rows), error_size.fitted_sizes(target - predictions)
            growth = Growth.likeliest(leads, sizes, weights)
            grown = growth(leads)
        errors = Errors(predictions, target, weights, columns, grown, clusters_of(split, rows))
        bounds = bounds_of(split.train_target, study.given_bounds)
        parts = split.folds.labels[0, rows] % PARTS
        band, ends = best_band(errors, parts, study.interval, bounds, threads)
        band, coverage = replace(band, growth=growth), None
        if len(split.test):
            columns = columns_of(recipes, split.test) if band.trees else {}
            sizes = band.sizes(record.on_test, columns)
            sizes *= growth(leads_of_test_rows(split, study.split.horizon)) if growth else 1
            held = _holds(band.around(record.on_test, sizes), split.test_target)
            coverage = float(mean_of(held, split.test_weights))
        half_width = median_of((ends[1] - ends[0]) / 2, weights)
        return cls(band, study.interval, rows, _holds(ends, errors.target), half_width, coverage)

    def described(self) -> dict[str, Any]:
        found = {"level": self.level, "half_width": self.half_width, "kind": self.band.kind}
        return found | {"rows": len(self.rows), "band": self.band.described()}


def _recipes_of(record: Record, split: Split, study: Study) -> list[Recipe]:
    """In the order in which its saved pipeline has them."""
    names = json.loads(record.params[0])["weights"] if record.family == "blend" else [record.name]
    settings = (study.features_of(name) for name in names if not study.models[name].is_floor)
    distinct = {one.model_dump_json(): one for one in settings}
    return [plan_recipe(one, split) for one in distinct.values()]


def _holds(ends: np.ndarray, target: np.ndarray) -> np.ndarray:
    return (ends[0] <= target) & (target <= ends[1])
