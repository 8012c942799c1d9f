"""Columns that all but give the target away."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import pandas as pd

from foldwise.audit.names import EARLIER, mentions, says_same_quantity, says_subject
from foldwise.audit.relations import FEW_TERMS, Relation, check_relation, shortlists
from foldwise.audit.sample import (
    Sample,
    label_codes,
    share_between,
    side_by_side,
    standardize,
)
from foldwise.audit.wording import listing, percent
from foldwise.reading.findings import Finding

# Shares of the target's variance. Carat explains 93% of the ranks of diamonds' prices, honestly.
BY_ANY_FORMULA = 0.99999
BY_FORMULA = 0.999
BY_ONE_COLUMN = 0.99
BY_NAMESAKE = 0.8

MOST_REPORTED = 10
MOST_FORMULAS = 3
MOST_SUSPECTS = 20
POOL_COLUMNS = 128
SCREEN_ROWS = 200
FEWEST_ROWS = 10
SMALL_TABLE_ROWS = 30
ROWS_PER_BIN = 5

Leak = tuple[list[str], str]


def find_leaks(sample: Sample) -> list[Finding]:
    if len(sample.numbers) + len(sample.labels) + sample.dates < 2:
        return []
    findings: list[Finding] = []
    named: set[str] = set()
    for columns, evidence in chain(_formulas(sample), _proxies(sample), _bins(sample)):
        if named.isdisjoint(columns) and len(findings) < MOST_REPORTED:
            named.update(columns)
            message = (
                f"{evidence}. If you will not know {listing(columns)} when you predict, the scores "
                "are too good."
            )
            advice = [("In that case", {"features.drop": columns})]
            findings.append(
                Finding("leak", ", ".join(columns), sample.table_rows, message, True, advice)
            )
    return findings


def _formulas(sample: Sample) -> Iterator[Leak]:
    """Sums, and then products and ratios, which are sums of logarithms."""
    if not sample.numbers:
        return
    names, depth = list(sample.numbers), len(sample.standardized)
    logs = _log(side_by_side([values[:depth] for values in sample.numbers.values()]))
    free = np.ones(len(names), dtype=bool)
    for scale, scaled, written in (
        (np.asarray, sample.standardized, Relation.as_sum),
        (_log, standardize(logs), Relation.as_product),
    ):
        for _ in range(MOST_FORMULAS):
            if not (relation := _formula(sample, scale, scaled, free)):
                break
            free &= [name not in relation.weights for name in names]
            formula = f"{written(relation)} {relation.closeness}"
            yield list(relation.weights), f"The target '{sample.target_name}' equals {formula}"


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(np.abs(values))


def _formula(
    sample: Sample, scale: Callable[[np.ndarray], np.ndarray], scaled: np.ndarray, free: np.ndarray
) -> Relation | None:
    names, target = list(sample.numbers), scale(sample.target)
    known = np.isfinite(target[: len(scaled)])
    if not known.all():
        scaled = standardize(scaled[known])
    response = standardize(target[: len(known)][known])
    pool = _pool(scaled, response, np.flatnonzero(free))
    pooled = scaled[:, pool]
    for terms in shortlists(pooled.T @ pooled, response @ pooled):
        columns = {names[column]: scale(sample.numbers[names[column]]) for column in pool[terms]}
        relation = check_relation(target, columns, 1 - BY_FORMULA, len(names))
        if relation and _is_bookkeeping(relation):
            return relation
    return None


def _is_bookkeeping(relation: Relation) -> bool:
    """Odd weights with some noise, or many of them, are just a linear model that fits well."""
    noiseless = relation.is_rounded or relation.unexplained <= 1 - BY_ANY_FORMULA
    return relation.is_plain or (noiseless and len(relation.weights) <= FEW_TERMS)


def _pool(scaled: np.ndarray, response: np.ndarray, free: np.ndarray) -> np.ndarray:
    """The columns to search: all, or those most like the target and like what they leave of it."""
    size = min(POOL_COLUMNS, max(2, len(scaled) // 2))
    if len(free) <= size:
        return free
    first = free[np.argsort(-np.abs(response @ scaled)[free], kind="stable")[: size // 2]]
    residuals = response - scaled[:, first] @ np.linalg.lstsq(scaled[:, first], response)[0]
    second = free[np.argsort(-np.abs(residuals @ scaled)[free], kind="stable")[: size // 2]]
    return np.union1d(first, second)


def _proxies(sample: Sample) -> Iterator[Leak]:
    """Single columns that rise or fall with the target, along any curve."""
    names, target_name = list(sample.numbers), sample.target_name
    if not names:
        return
    first_rows = [values[:SCREEN_ROWS] for values in (*sample.numbers.values(), sample.target)]
    screen = _rank_agreement(side_by_side(first_rows))
    for column in np.argsort(-screen, kind="stable")[:MOST_SUSPECTS]:
        name = names[column]
        if screen[column] < BY_NAMESAKE / 3 or mentions(name, EARLIER):
            continue
        pair = side_by_side([sample.numbers[name], sample.target])
        pair = pair[np.isfinite(pair).all(axis=1)]
        if len(pair) < max(FEWEST_ROWS, len(sample.target) / 10):
            continue
        share = float(_rank_agreement(pair)[0].round(12))
        measured = f"it alone explains {percent(share)} of the variance of the target's ranks"
        if share >= (BY_ONE_COLUMN if len(pair) >= SMALL_TABLE_ROWS else BY_FORMULA):
            yield [name], f"'{name}' follows '{target_name}' closely: {measured}"
        elif share >= BY_NAMESAKE and says_same_quantity(name, target_name):
            yield (
                [name],
                f"'{name}' is named like a part or form of '{target_name}', and {measured}",
            )


def _rank_agreement(table: np.ndarray) -> np.ndarray:
    """The squared rank correlation of each column with the last."""
    ranks = standardize(pd.DataFrame(table).rank().to_numpy())
    return (ranks[:, -1] @ ranks[:, :-1]) ** 2


def _bins(sample: Sample) -> Iterator[Leak]:
    """Categories, in words or numbers, that are ranges of the target or all but fix it."""
    order = np.argsort(sample.target, kind="stable")
    target, target_name = sample.target[order], sample.target_name
    glance = order[:: max(1, len(order) // SCREEN_ROWS)]
    for name, values in (sample.labels | sample.numbers).items():
        seen = values[glance]
        changes = np.count_nonzero((seen[1:] != seen[:-1]) & ~np.isnan(seen[1:]))
        if changes < len(seen) / 4 and _cuts_into_ranges(values[order], target):
            yield [name], f"Each value of '{name}' has its own range of '{target_name}'"
        elif name in sample.labels and _fixes(values, sample.target) and not says_subject(name):
            yield [name], f"The category '{name}' all but fixes '{target_name}'"


def _cuts_into_ranges(labels: np.ndarray, target: np.ndarray) -> bool:
    """Whether labels, given in the target's order, each cover one stretch of it."""
    codes = label_codes(labels)
    steps = np.diff(codes)
    if (steps < 0).any() or len(codes) < ROWS_PER_BIN * (codes[-1] + 1):
        return False
    if len(codes) - np.bincount(codes).max() < FEWEST_ROWS:
        return False
    # Bins cut through the target's values, whereas kinds that truly differ lie well apart.
    rises = np.diff(target)
    gaps = rises[steps > 0]
    narrow = max(target.std() / 4, 1.01 * np.median(rises[rises > 0])) if gaps.min() > 0 else -1
    return bool(np.median(gaps) <= narrow)


def _fixes(codes: np.ndarray, target: np.ndarray) -> bool:
    enough = len(codes) >= max(SMALL_TABLE_ROWS, ROWS_PER_BIN * (codes.max() + 1))
    return enough and share_between(codes, target) >= BY_FORMULA
