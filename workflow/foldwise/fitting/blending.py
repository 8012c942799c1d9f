"""Score a blend from its members' records. Nothing is fitted again."""

import json
from collections.abc import Callable

import numpy as np
from sklearn.pipeline import Pipeline

from foldwise.families import blend
from foldwise.fitting.curves import Curve
from foldwise.fitting.record import Record
from foldwise.fitting.scores import FoldErrors, summarise
from foldwise.search.search import params_text
from foldwise.splitting.folds import Folds
from foldwise.splitting.split import Split


def fit_blend(
    name: str, records: list[Record], split: Split, load: Callable[[str], Pipeline]
) -> tuple[Record, Pipeline]:
    members = [record for record in records if not record.failure]
    rows = np.flatnonzero(np.isfinite([member.on_train for member in members]).all(axis=0))
    folds, target = split.folds.among(rows), split.train_target[rows]
    errors = np.array([member.out_of_fold[:, rows] for member in members]) - target
    coarse = folds.coarse()
    fold_weights = blend.weigh_each_fold(errors, coarse)
    mixed = np.full(folds.labels.shape, np.nan)
    for fold, weights in enumerate(fold_weights):
        repeat, validation = coarse.repeat_of(fold), coarse.validation(fold)
        mixed[repeat, validation] = weights @ errors[:, repeat, validation]

    weights = blend.weigh(errors[:, folds.labels >= 0])
    used = [member for member, weight in zip(members, weights, strict=True) if weight]
    weights = weights[weights > 0]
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
        on_train=weights @ [member.on_train for member in used],
        on_test=weights @ [member.on_test for member in used],
        **_scores(mixed, folds),  # type: ignore[arg-type]
    )
    record.out_of_fold[:, rows] = target + mixed
    record.tables = _curve_tables(members, fold_weights, folds)
    return record, assemble_blend(record.params[0], load)


def assemble_blend(params: str, load: Callable[[str], Pipeline]) -> Pipeline:
    weights = json.loads(params)["weights"]
    return blend.assemble([load(name) for name in weights], list(weights.values()))


def _scores(errors: np.ndarray, folds: Folds) -> dict[str, np.ndarray]:
    rows = ((folds.repeat_of(fold), folds.validation(fold)) for fold in range(len(folds)))
    by_fold = (FoldErrors.of(errors[None, repeat, at], folds.blocks[at]) for repeat, at in rows)
    return summarise(by_fold, folds)


def _curve_tables(members: list[Record], fold_weights: np.ndarray, folds: Folds) -> dict[str, list]:
    """The members' curves, mixed with each fold's weights. They must be on the same rows."""
    weighted = np.flatnonzero(fold_weights.any(axis=0))
    curves = [Curve(members[at].curve_errors, members[at].curve_sizes) for at in weighted]
    shared = np.all([curve.measured for curve in curves], axis=0)
    curves = [curve.only(shared) for curve in curves]
    sizes = curves[0].sizes
    if not all(np.array_equal(curve.sizes, sizes) for curve in curves):
        return {}
    fold_of = np.repeat(np.indices(sizes.shape[:2])[1], sizes[..., 1:].sum(axis=2).ravel())
    mixed = np.zeros(len(fold_of))
    for curve, weights in zip(curves, fold_weights.T[weighted], strict=True):
        mixed += np.where(weights[fold_of] > 0, weights[fold_of] * curve.errors, 0)
    return Curve(mixed, sizes).tables(folds)
