"""A fitted linear model in the data's own units, and how far its terms repeat one another."""

from collections import Counter, defaultdict
from itertools import combinations_with_replacement, product
from math import comb
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.pipeline import Pipeline

from foldwise.families.bases.effects import average_effects, reference_levels
from foldwise.search import least_squares
from foldwise.search.family import Tables
from foldwise.search.problem import Problem
from foldwise.splitting.weights import Weights, among, deviation_of, mean_of, or_ones
from foldwise.wording import joined

Term = tuple[int, ...]
"""The columns that are multiplied, with repeats: (0, 0, 2) is the first squared times the third."""
MAX_ROWS = 100_000
THIN = 0.9
NULL = 1e-12  # an eigenvalue of the terms' correlations below this counts as zero


def describe_terms(fitted: Pipeline, problem: Problem) -> Tables:
    steps = fitted.named_steps
    encoder = steps["encode"]
    columns = encoder.transform(problem.matrix[:MAX_ROWS])
    names, owners = list(encoder.get_feature_names_out()), encoder.indicator_of
    if "components" in steps and "expand" in steps:
        columns = steps["components"].transform(steps["balance"].transform(columns))
        names = [f"component{at + 1}" for at in range(columns.shape[1])]
        owners = [None] * len(names)
    coefficients = _merged(_in_own_units(steps, len(names)), owners)
    intercept = coefficients.pop(())
    terms = list(coefficients)
    labels = [_label(term, names, " ") for term in terms]
    values = _values(columns, terms)
    weights = among(problem.weights, slice(MAX_ROWS))
    deviations = deviation_of(values, weights) * (np.ptp(values, axis=0) > 0)
    inflation, redundant = _inflation(values, deviations, weights)
    thin = _rest_on_two_rows(values)
    rows: list[dict[str, Any]] = [
        {"term": "intercept", "coefficient": float(intercept), "label": "intercept"}
    ]
    rows += [
        {
            "term": labels[at],
            "coefficient": float(coefficients[term]),
            "standardized": float(coefficients[term] * deviation),
            "vif": float(inflation[at]),
            "label": _label(term, names, " × "),
            "thin": bool(thin[at]),
        }
        for at, (term, deviation) in enumerate(zip(terms, deviations, strict=True))
        if deviation > 0
    ]
    design: dict[str, Any] = {"terms": len(rows) - 1, "rank": len(rows) - 1, "redundant": ""}
    design["kept"] = sum(row["coefficient"] != 0 for row in rows[1:])
    design["references"] = "\n".join(reference_levels(encoder))
    if redundant:
        # Raw powers are all but collinear even where they are independent; centred ones are not.
        centred = _values(columns - columns.mean(axis=0), terms)
        design["rank"] = least_squares.solve(centred, np.zeros(len(centred))).rank
    if design["rank"] != design["terms"]:
        design["redundant"] = "\n".join(
            joined([labels[at] for at in set_], 9, ", ") for set_ in redundant
        )
    effects = average_effects(fitted, problem, len(terms)) if "expand" in steps else []
    return {"coefficients": rows, "designs": [design], "effects": effects}


def _in_own_units(steps: Any, width: int) -> dict[Term, np.longdouble]:
    """Undo the scalings. The sums cancel heavily, hence the extended precision."""
    model, scaler = steps["model"], steps["scale"]
    weights = model.coef_.astype(np.longdouble) / scaler.scale_
    intercept = model.intercept_ - weights @ scaler.mean_ * scaler.with_mean
    if "components" in steps and "expand" not in steps:
        balance, analysis = steps["balance"], steps["components"]
        on_balanced = analysis.axes_ @ weights
        weights = on_balanced / balance.scale_
        intercept -= on_balanced @ analysis.mean_ + weights @ balance.mean_
    degrees = range(1, steps["expand"].degree + 1 if "expand" in steps else 2)
    terms = [term for at in degrees for term in combinations_with_replacement(range(width), at)]
    coefficients = {(): intercept} | dict(zip(terms, weights, strict=True))
    if "prescale" not in steps:
        return coefficients
    prescaler = steps["prescale"]
    return _substituted(coefficients, prescaler.mean_ * prescaler.with_mean, prescaler.scale_)


def _substituted(
    coefficients: dict[Term, np.longdouble], means: np.ndarray, scales: np.ndarray
) -> dict[Term, np.longdouble]:
    """Multiply out a polynomial of (x - mean) / scale into one of x."""
    means, scales = means.astype(np.longdouble), scales.astype(np.longdouble)
    expanded = dict.fromkeys(coefficients, np.longdouble(0))
    for term, coefficient in coefficients.items():
        powers = Counter(term)
        for kept in product(*(range(power + 1) for power in powers.values())):
            share, lower = coefficient, []
            for (column, power), keep in zip(powers.items(), kept, strict=True):
                share *= comb(power, keep) * (-means[column]) ** (power - keep)
                share /= scales[column] ** power
                lower += [column] * keep
            expanded[tuple(lower)] += share
    return expanded


def _merged(
    coefficients: dict[Term, np.longdouble], owners: list[int | None]
) -> dict[Term, np.longdouble]:
    """An indicator's square is itself, and two levels of one category never meet."""
    merged: dict[Term, np.longdouble] = defaultdict(np.longdouble)
    for term, coefficient in coefficients.items():
        indicators = {column for column in term if owners[column] is not None}
        if len({owners[column] for column in indicators}) == len(indicators):
            numbers = [column for column in term if column not in indicators]
            merged[tuple(sorted([*numbers, *indicators]))] += coefficient
    return merged


def _label(term: Term, names: list[str], times: str) -> str:
    powers = Counter(term).items()
    return times.join(names[at] if power == 1 else f"{names[at]}^{power}" for at, power in powers)


def _values(columns: np.ndarray, terms: list[Term]) -> np.ndarray:
    return np.array([columns[:, list(term)].prod(axis=1) for term in terms]).T


def _rest_on_two_rows(values: np.ndarray) -> np.ndarray:
    """Which terms have nearly all of their spread in one row or two."""
    squares = np.square(values - np.median(values[:: len(values) // 500 + 1], axis=0))
    total, largest = squares.sum(axis=0), squares.max(axis=0)
    squares[squares.argmax(axis=0), np.arange(squares.shape[1])] = 0
    return (largest + squares.max(axis=0) > THIN * total) & (len(values) > 10)


def _inflation(
    values: np.ndarray, deviations: np.ndarray, weights: Weights
) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each term's variance inflation factor, and the sets of terms that determine one another."""
    varying = np.flatnonzero(deviations > 0)
    inflation = np.full(len(deviations), np.inf)
    if len(varying) >= len(values):
        return inflation, [varying]
    centred = values[:, varying] - mean_of(values[:, varying], weights, axis=0)
    standardized = centred / deviations[varying] * np.sqrt(or_ones(weights, len(values)))[:, None]
    strengths, axes = np.linalg.eigh(standardized.T @ standardized / len(values))
    real = strengths > NULL
    linked = np.abs(axes[:, ~real] @ axes[:, ~real].T) > 1e-8
    inflation[varying] = np.where(
        linked.diagonal(), np.inf, axes[:, real] ** 2 @ (1 / strengths[real])
    )
    sets = connected_components(linked)[1]
    return inflation, [varying[sets == one] for one in np.unique(sets[linked.diagonal()])]
