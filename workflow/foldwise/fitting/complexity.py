"""Order a model's candidates by flexibility, and trace the error along each parameter."""

from itertools import chain
from typing import Any, TypeGuard

import numpy as np

from foldwise.fitting.curves import evenly
from foldwise.fitting.record import PROBE_ROWS, Record
from foldwise.fitting.task import Task
from foldwise.search.family import Tables
from foldwise.search.problem import Params

MAX_VARIANTS = 30
CURVE_POINTS = 200
MARGIN = 0.1  # of the feature's range, drawn beyond each end to show extrapolation
LOWEST = {"min_samples_split": 2, "num_leaves": 2, "max_leaf_nodes": 2}


def _is_number(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float)


def directions(task: Task) -> dict[str, int]:
    """+1 or -1 for each parameter that is known to change flexibility, and 0 for the others."""
    known = {"degree": 1, "components": 1} | task.search.family.complexity
    return known | {name: 0 for name in sorted(task.candidates[0]) if name not in known}


def simplest_first(task: Task) -> list[int]:
    signs = directions(task)

    def flexibility(position: int) -> list[float]:
        params = task.candidates[position]
        values = {name: params.get(name) for name in signs if signs[name]}
        return [signs[name] * v if _is_number(v) else np.inf for name, v in values.items()]

    return sorted(range(len(task.candidates)), key=flexibility)


def edges(task: Task, best: Params) -> list[str]:
    """The parameters whose best value is the last one tried, where there is more beyond it."""
    found, scale = [], best.get("target_transform")
    alike = [params for params in task.candidates if params.get("target_transform") == scale]
    for name, value in sorted(best.items()):
        tried = [params.get(name) for params in alike]
        numbers = sorted({one for one in tried if _is_number(one)})
        if not _is_number(value) or len(numbers) < (2 if name in task.settings.params else 3):
            continue
        floor = LOWEST.get(name, 1 if type(value) is int else 0)
        is_share = name != "alpha" and ("ratio" in name or "sample" in name or "features" in name)
        at_ceiling = None in tried or (is_share and value == 1 and type(value) is float)
        if value == numbers[0] and value > floor:
            found.append(f"{name} = {value:.4g} is the lowest value tried")
        elif value == numbers[-1] and not at_ceiling:
            found.append(f"{name} = {value:.4g} is the highest value tried")
    return found


def variations(task: Task, record: Record) -> dict[str, list[int]]:
    """For each parameter, the candidates that differ from the best one in it alone."""
    best = task.candidates[record.best]
    found = {}
    for name in directions(task):
        variants = [
            position
            for position, params in enumerate(task.candidates)
            if _is_number(params.get(name))
            and params | {name: 0} == best | {name: 0}
            and np.isfinite(record.cv_score[position])
        ]
        if len(variants) > 1:
            variants.sort(key=lambda position: task.candidates[position][name])
            shown = {*evenly(np.array(variants), MAX_VARIANTS).tolist(), record.best}
            found[name] = [position for position in variants if position in shown]
    return found


def variants_in(found: dict[str, list[int]], best: int) -> list[int]:
    return list(dict.fromkeys([*chain(*found.values()), best]))


def trace_variations(
    task: Task, record: Record, found: dict[str, list[int]], kept: dict[int, np.ndarray]
) -> Tables:
    """Fit each variant on all searched rows, for its training error and any curve to draw.

    With no curve, what a slow default search has `kept` of its last fold spares that fit.
    """
    problem, variants = task.search.problem, variants_in(found, record.best)
    grid = _grid(task)
    if not found and not len(grid):
        return {}
    if kept and not len(grid) and not task.settings.params:
        scored = evenly(task.folds.train(max(kept)), PROBE_ROWS)
        predictions = kept[max(kept)][variants, : len(scored)]
    else:
        every_row = np.arange(problem.rows)
        scored = evenly(every_row, PROBE_ROWS if task.slow else 50 * PROBE_ROWS)
        query = np.concatenate([problem.take(scored), grid])
        candidates = [task.candidates[variant] for variant in variants]
        predictions = task.search.predict_each(candidates, every_row, [problem.target], query)[0]
    on_train, on_grid = np.split(predictions, [len(scored)], axis=1)

    def scores_of(variant: int) -> dict[str, float]:
        errors, scores = on_train[variants.index(variant)] - problem.target[scored], {}
        for name, measure in task.scoring.measures.items():
            scores[f"train_{name}"] = float(measure.score(errors, scored))
            scores[f"cv_{name}"] = float(getattr(record, f"cv_{name}")[variant])
        return scores

    signs = directions(task)
    complexity = [
        {
            "params": record.params[variant],
            "parameter": name,
            "value": task.candidates[variant][name],
            "direction": signs[name],
            **scores_of(variant),
            "cv_se": float(record.cv_se[variant]),
            "best": variant == record.best,
        }
        for name, variation in found.items()
        for variant in variation
    ]
    curves = [
        {
            "params": record.params[variant],
            "degree": task.candidates[variant].get("degree", 1),
            "best": variant == record.best,
            "x": float(x),
            "prediction": float(prediction),
        }
        for variant in found.get("degree", [record.best])
        for x, prediction in zip(grid[:, :1].flat, on_grid[variants.index(variant)], strict=True)
    ]
    return {"complexity": complexity, "fitted_curves": curves}


def _grid(task: Task) -> np.ndarray:
    """Values across the only feature and a little beyond; none if there are more features."""
    features = task.recipe.features
    if [slot.kind for slot in task.recipe.slots] != ["number"] or np.isnan(features[0].span[0]):
        return np.empty((0, len(task.recipe.slots)))
    low, high = features[0].span
    margin = MARGIN * (high - low)
    return np.linspace(low - margin, high + margin, CURVE_POINTS)[:, None]
