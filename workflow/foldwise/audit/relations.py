"""Find the few columns of which another is a linear formula, and write that formula out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldwise.audit.sample import side_by_side, standardize
from foldwise.wording import number

# Shares of a column's variance that a formula leaves unexplained.
EXACT = 1e-14
ALL_BUT_EXACT = 1e-4
COARSEST_ROUNDING = 0.05
WORTH_CHECKING = 0.3

FEW_TERMS = 8
EXCEPTIONS = 0.05
CHANCE = 1e-6
RIDGE = 1e-8
FEWEST_ROUNDED_LEVELS = 8


@dataclass(frozen=True)
class Relation:
    """response = intercept + the sum of weight * column"""

    weights: dict[str, float]
    intercept: float
    unexplained: float
    has_exceptions: bool = False
    is_rounded: bool = False

    @property
    def closeness(self) -> str:
        if self.has_exceptions:
            return "in nearly all rows"
        return "exactly" if self.unexplained <= EXACT else "almost exactly"

    @property
    def is_plain(self) -> bool:
        """Whether the columns are only added and subtracted."""
        return all(abs(abs(weight) - 1) < 0.02 for weight in self.weights.values())

    def as_sum(self) -> str:
        terms = [(weight, f"'{name}'") for name, weight in self.weights.items()]
        parts = [
            f"{'-' if weight < 0 else '+'} {f'{abs(weight):.3g} × '.removeprefix('1 × ')}{name}"
            for weight, name in sorted(terms, key=lambda term: term[0] < 0)
        ]
        if self.intercept:
            parts.append(f"{'-' if self.intercept < 0 else '+'} {number(abs(self.intercept), 4)}")
        return " ".join(parts).removeprefix("+ ")

    def as_product(self) -> str:
        """The formula of a relation that holds between logarithms."""
        parts = [number(np.exp(self.intercept), 4)]
        for name, weight in sorted(self.weights.items(), key=lambda term: term[1] < 0):
            power = f"^{abs(weight):.2g}"
            parts.append(f"{'/' if weight < 0 else '×'} '{name}'{'' if power == '^1' else power}")
        return " ".join(parts).removeprefix("1 × ")


def shortlists(gram: np.ndarray, correlations: np.ndarray) -> list[list[int]]:
    """Sets of columns that may explain a response: an exact one, then others by size.

    Columns are removed one by one, the least needed first. Adding them one by one would miss
    `end - start`, where neither column says anything alone.
    """
    inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram)))
    weights = inverse @ correlations
    floor = unexplained = 1 - weights @ correlations
    kept = np.ones(len(gram), dtype=bool)
    exact: list[list[int]] = []
    close: list[list[int]] = []
    while kept.any() and unexplained <= WORTH_CHECKING:
        costs = np.where(kept, weights**2 / inverse.diagonal(), np.inf)
        least = int(costs.argmin())
        # A long list counts only where it is exact, as with the indicators of one category.
        if unexplained <= 100 * RIDGE < unexplained + costs[least]:
            exact.append(np.flatnonzero(kept).tolist())
        elif kept.sum() <= FEW_TERMS and unexplained <= 2 * floor + COARSEST_ROUNDING:
            close.append(np.flatnonzero(kept).tolist())
        direction = inverse[least] / inverse[least, least]
        weights -= weights[least] * direction
        inverse -= np.outer(inverse[least], direction)
        unexplained += costs[least]
        kept[least] = False
    return exact + close[::-1]


def check_relation(
    response: np.ndarray, terms: Mapping[str, np.ndarray], tolerance: float, choices: int
) -> Relation | None:
    """The formula, if it holds within `tolerance`, within rounding, or in nearly all rows.

    `choices` is the number of columns that the terms were picked from.
    """
    table = side_by_side([*terms.values(), response])
    complete = np.isfinite(table).all(axis=1)
    if complete.sum() < max(len(terms) + 3, len(response) / 10):
        return None
    table = _rows(table, complete)
    relation, residuals = _fit(table, list(terms))
    if not relation.unexplained <= WORTH_CHECKING:
        return None
    relation = replace(relation, is_rounded=_is_rounding(relation, table, residuals))
    holds = relation.unexplained <= tolerance or relation.is_rounded
    if not holds and len(table) * EXCEPTIONS >= 2:
        misses = np.abs(residuals)
        table = _rows(table, misses <= np.quantile(misses, 1 - EXCEPTIONS))
        relation, residuals = _fit(table, list(terms), has_exceptions=True)
        holds = relation.unexplained <= ALL_BUT_EXACT / 100
    if not holds or not _beyond_chance(relation, len(table), choices):
        return None
    needed = {name: weight for name, weight in relation.weights.items() if weight}
    is_typical = needed and _fits_typical_rows(table[:, -1], residuals)
    return replace(relation, weights=needed) if is_typical else None


def _rows(table: np.ndarray, kept: np.ndarray) -> np.ndarray:
    return table if kept.all() else table.T.compress(kept, axis=1).T  # keeps columns contiguous


def _fit(
    table: np.ndarray, names: Sequence[str], has_exceptions: bool = False
) -> tuple[Relation, np.ndarray]:
    """Least squares of the last column on the others, and its residuals."""
    scaled = standardize(table)
    gram = scaled.T @ scaled
    slopes = np.linalg.lstsq(gram[:-1, :-1], gram[:-1, -1])[0]
    misses = scaled[:, -1] - scaled[:, :-1] @ slopes
    lengths = np.ptp(table, axis=0) / np.ptp(scaled, axis=0)
    weights = slopes * lengths[-1] / lengths[:-1]
    residuals = misses * lengths[-1]
    means = table.mean(axis=0)
    intercept = means[-1] - means[:-1] @ weights
    if abs(intercept) <= max(residuals.std(), 1e-9 * np.ptp(table[:, -1])):
        intercept = 0.0
    unexplained = float(misses @ misses) if np.isfinite(weights).all() else np.inf
    named = dict(zip(names, np.where(np.abs(slopes) > 1e-9, weights, 0).tolist(), strict=True))
    return Relation(named, float(intercept), unexplained, has_exceptions), residuals


def _is_rounding(relation: Relation, table: np.ndarray, residuals: np.ndarray) -> bool:
    """Whether no row is further off than the columns' last digits allow."""
    if relation.unexplained > COARSEST_ROUNDING:
        return False
    steps = np.array([_last_digit(column[:500]) for column in table.T])
    worst_case = np.abs([*relation.weights.values(), 1]) @ steps / 2
    typical = np.linalg.norm(np.array([*relation.weights.values(), 1]) * steps) / np.sqrt(12)
    return bool(np.abs(residuals).max() <= 1.5 * worst_case and residuals.std() <= 1.3 * typical)


def _last_digit(values: np.ndarray) -> float:
    """The power of ten that values are rounded to; 0 for flags and short scales."""
    levels = np.unique(values)
    if len(levels) >= FEWEST_ROUNDED_LEVELS:
        for decimals in range(7):
            if (np.round(levels, decimals) == levels).all():
                return 10.0**-decimals
    return 0.0


def _beyond_chance(relation: Relation, rows: int, choices: int) -> bool:
    """Whether trying every set of so many unrelated columns would hardly ever fit this well."""
    terms = len(relation.weights)
    log_odds = (rows - terms - 1) / 2 * np.log(max(relation.unexplained, EXACT))
    enough_rows = rows >= 5 * terms or relation.unexplained <= EXACT
    return enough_rows and log_odds + terms * np.log(choices) < np.log(CHANCE)


def _fits_typical_rows(response: np.ndarray, residuals: np.ndarray) -> bool:
    """One huge row can hold nearly all the variance, and make any line look exact."""
    spread = np.abs(response - np.median(response))
    return bool(np.median(np.abs(residuals)) <= 0.25 * np.median(spread[spread > 0]))
