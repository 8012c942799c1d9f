"""Score a blend from its members' records. Nothing is fitted again."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from foldwise.config.settings import Study
from foldwise.families import blend
from foldwise.features.target import bounds_of
from foldwise.fitting.curves import Curve
from foldwise.fitting.record import Record
from foldwise.fitting.scores import Scoring, scores_of
from foldwise.search.search import params_text
from foldwise.splitting.folds import Folds
from foldwise.splitting.split import Split


def fit_blend(name: str, records: list[Record], split: Split, study: Study) -> Record:
    members = [record for record in records if not record.failure]
    rows = np.flatnonzero(np.isfinite([member.on_train for member in members]).all(axis=0))
    everywhere = Scoring.of(study.metric, split)
    folds, scoring = split.folds.among(rows), everywhere.among(rows)
    target, coarse = scoring.target, folds.coarse()
    errors = np.array([member.out_of_fold[:, rows] for member in members]) - target
    repeats, scored = np.nonzero(folds.labels >= 0)
    given = np.array([study.models[name].shares.get(member.name, 0) for member in members])
    if given.any():
        weights = given / given.sum()
    else:
        weights = blend.weigh(errors[:, repeats, scored], scoring.among(scored), folds.in_time)
    used = [member for member, weight in zip(members, weights, strict=True) if weight]

    if folds.in_time and all(len(member.lead_in) for member in members):
        early = np.array([member.lead_in[rows] for member in members]) - target
        errors[:, 0] = np.where(folds.labels[0] < 0, early, errors[:, 0])
    # A blend that comes down to one model is that model on every fold, unless that is hindsight.
    fold_weights = np.tile(weights, (len(coarse), 1))
    if (len(used) > 1 or folds.in_time) and not given.any():
        fold_weights = blend.weigh_each_fold(errors, coarse, scoring)
    fold_bounds = [
        bounds_of(target[coarse.train(at)], study.given_bounds) for at in range(len(coarse))
    ]
    mixed = np.full(folds.labels.shape, np.nan)
    for fold, (shares, bounds) in enumerate(zip(fold_weights, fold_bounds, strict=True)):
        repeat, at = coarse.repeat_of(fold), coarse.validation(fold)
        mixed[repeat, at] = _within(bounds, shares @ errors[:, repeat, at], target[at])

    weights, bounds = weights[weights > 0], bounds_of(split.train_target, study.given_bounds)
    shares = {member.name: weight for member, weight in zip(used, weights.tolist(), strict=True)}
    record = Record(
        name,
        "blend",
        params=[params_text({"weights": shares})],
        notes=[""],
        simplest_first=[0],
        features=list(dict.fromkeys(one for member in used for one in member.features)),
        sources=list(dict.fromkeys(one for member in used for one in member.sources)),
        searched_rows=len(rows),
        out_of_fold=np.full(split.folds.labels.shape, np.nan),
        on_train=(weights @ [member.on_train for member in used]).clip(*bounds),
        on_test=(weights @ [member.on_test for member in used]).clip(*bounds),
        **scores_of(mixed, folds, scoring),
    )
    record.out_of_fold[:, rows] = target + mixed
    alone = errors[[one.name for one in members].index(used[0].name), repeats, scored]
    if len(used) == 1 and np.array_equal(mixed[repeats, scored], alone):
        record.same_as = used[0].name
    record.tables = _curve_tables(members, fold_weights, np.array(fold_bounds), folds, everywhere)
    return record


def assemble_blend(
    record: Record, split: Split, study: Study, pipeline_of: Callable[[str], Pipeline]
) -> Pipeline:
    weights = json.loads(record.params[0])["weights"]
    members = [pipeline_of(name) for name in weights]
    bounds = bounds_of(split.train_target, study.given_bounds)
    return blend.assemble(members, list(weights.values()), bounds)


def _within(bounds: Any, errors: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The errors of predictions that are clipped to the bounds."""
    return errors.clip(bounds[0] - target, bounds[1] - target)


def _curve_tables(
    members: list[Record], weights: np.ndarray, bounds: np.ndarray, folds: Folds, scoring: Scoring
) -> dict[str, list]:
    """The members' curves, mixed with each fold's weights. They must be on the same rows."""
    weighted = np.flatnonzero(weights.any(axis=0))
    used = (members[at] for at in weighted)
    curves = [Curve(one.curve_errors, one.curve_rows, one.curve_sizes) for one in used]
    shared = np.all([curve.measured for curve in curves], axis=0)
    curves = [curve.only(shared) for curve in curves]
    sizes, rows = curves[0].sizes, curves[0].rows
    if not all(np.array_equal(curve.sizes, sizes) for curve in curves):
        return {}
    fold_of = np.repeat(np.indices(sizes.shape[:2])[1], sizes[..., 1:].sum(axis=2).ravel())
    mixed = np.zeros(len(fold_of))
    for curve, shares in zip(curves, weights.T[weighted], strict=True):
        mixed += np.where(shares[fold_of] > 0, shares[fold_of] * curve.errors, 0)
    mixed = _within(bounds[fold_of].T, mixed, scoring.target[rows])
    return Curve(mixed, rows, sizes).tables(folds, scoring)
