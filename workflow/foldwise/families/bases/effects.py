"""What each column does to a polynomial's predictions. No one of its coefficients says that."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from foldwise.features.encoder import Encoder
from foldwise.features.slots import GAP_LABEL
from foldwise.search.problem import Problem
from foldwise.splitting.weights import among, deviation_of, mean_of

CELLS, FEWEST_ROWS, MOST_ROWS = 10**7, 20, 2000


def average_effects(fitted: Pipeline, problem: Problem, terms: int) -> list[dict[str, Any]]:
    """The mean change for one standard deviation of a number, or from a reference to a level."""
    encoder: Encoder = fitted["encode"]
    names, owners = encoder.get_feature_names_out(), encoder.indicator_of
    wanted = np.clip(CELLS // (terms * len(names)), FEWEST_ROWS, MOST_ROWS)
    some = slice(None, None, -(-problem.rows // wanted))
    x, weights = encoder.transform(problem.matrix[some]), among(problem.weights, some)

    def mean_with(columns: Any, values: Any) -> float:
        changed = x.copy()
        changed[:, columns] = values
        return float(mean_of(fitted[1:].predict(changed), weights))

    effects: list[dict[str, Any]] = []
    for at in (at for at, owner in enumerate(owners) if owner is None):
        step = deviation_of(x[:, at], weights) / 2
        change = mean_with(at, x[:, at] + step) - mean_with(at, x[:, at] - step)
        effects.append({"column": str(names[at]), "effect": change})
    for slot in dict.fromkeys(owner for owner in owners if owner is not None):
        columns, own = np.flatnonzero([one == slot for one in owners]), encoder.slots[slot]
        labels = [own.labels[at] for at in encoder.levels_.get(slot, [])] or [GAP_LABEL]
        means = {
            label: mean_with(columns, one)
            for label, one in zip(labels, np.eye(len(labels)), strict=True)
        }
        if (reference := _reference(encoder, slot)) is None:
            reference = labels[x[:, columns].sum(axis=0).argmax()]
        base = means.pop(reference) if reference in means else mean_with(columns, 0)
        effects += [
            {"column": own.name, "level": label, "reference": reference, "effect": mean - base}
            for label, mean in means.items()
        ]
    return effects


def reference_levels(encoder: Encoder) -> Iterator[str]:
    for slot in encoder.levels_:
        if (label := _reference(encoder, slot)) is not None:
            yield f"{encoder.slots[slot].name}={label}"


def _reference(encoder: Encoder, slot: int) -> str | None:
    """The level that has no indicator, if there is one."""
    if slot not in encoder.levels_:
        return "known"
    left_out = np.setdiff1d(encoder.stand_ins_[slot], encoder.levels_[slot])
    return encoder.slots[slot].labels[left_out[0]] if len(left_out) else None
