"""Choose the size and the shape of an interval by the out-of-fold interval score."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression

from foldwise.config.expression import LARGEST
from foldwise.evaluation import error_size
from foldwise.evaluation.band import Band, Columns
from foldwise.evaluation.dependence import Dependence
from foldwise.search.threads import in_parallel

FEWEST_FOR_A_POWER, FEWEST_FOR_TREES = 30, 150
ROWS_IN_A_TAIL = 3  # that a lopsided interval needs on each side, and ten times so many for a knot
MOST_KNOTS = 8
PASSES = 4  # each mends what the slope between the knots has moved
WORTHWHILE = 0.5  # standard errors, by which a richer kind must beat the plainer ones


@dataclass(frozen=True)
class Errors:
    """Out-of-fold predictions of some rows, with all that their intervals may depend on.

    `growth` is what a row's lead does to its size. Rows of one of the `clusters` may err together.
    """

    predictions: np.ndarray
    target: np.ndarray
    weights: np.ndarray
    columns: Columns
    growth: np.ndarray
    clusters: np.ndarray | None = None

    @property
    def misses(self) -> np.ndarray:
        return self.target - self.predictions

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence.of(self.misses / self.growth, self.weights, self.clusters)

    def take(self, rows: np.ndarray) -> "Errors":
        columns = {name: values[rows] for name, values in self.columns.items()}
        own = self.predictions[rows], self.target[rows], self.weights[rows]
        return Errors(*own, columns, self.growth[rows])


def best_band(
    errors: Errors, parts: np.ndarray, level: float, bounds: tuple[float, float], threads: int
) -> tuple[Band, np.ndarray]:
    """The kind with the best interval score, and the rows' intervals by it.

    Each of the `parts` is scored with the sizes and the quantiles that the others give.
    """
    held = [parts == part for part in np.unique(parts)]
    least, most = (float(bound) if np.isfinite(bound) else None for bound in bounds)
    constant = Band([0.0], [0.0], least=least, most=most)
    errors = replace(errors, predictions=constant.within_bounds(errors.predictions))
    tails = (
        min(_effective_rows(errors.weights), errors.dependence.rows)
        * (1 - level)
        / 2
        / ROWS_IN_A_TAIL
    )
    knot_counts = [0, 1] if tails >= 1 else [0]
    if (most_knots := min(int(tails / 10), MOST_KNOTS)) > 1:
        knot_counts.append(most_knots)
    options = []
    for band, own_sizes in _sized(constant, errors, held, threads):
        sizes = own_sizes * errors.growth
        for knots in knot_counts:
            ends = np.empty((2, len(parts)))
            for rows in held:
                shaped = _shaped(band, errors, sizes, ~rows, level, knots)
                ends[:, rows] = shaped.around(errors.predictions[rows], sizes[rows])
            options.append((band, sizes, knots, ends))
    scores = [interval_scores(ends, errors.target, level) * errors.weights for *_, ends in options]
    if errors.clusters is not None:
        cluster = np.unique(errors.clusters, return_inverse=True)[1]
        scores = [np.bincount(cluster, one) for one in scores]
    band, sizes, knots, ends = options[_plainest_good(scores)]
    band = _shaped(band, errors, sizes, slice(None), level, knots)
    # The next group or period may be unlike the few that were seen.
    ratios = Dependence.of(errors.misses / sizes, errors.weights, errors.clusters)
    if (widening := ratios.widening(level)) == 1:
        return band, ends
    low, high = (np.array([band.low, band.high]) * widening).tolist()
    ends = band.within_bounds(errors.predictions + widening * (ends - errors.predictions))
    return replace(band, low=low, high=high), ends


def interval_scores(ends: np.ndarray, target: np.ndarray, level: float) -> np.ndarray:
    """Gneiting and Raftery's: the width, and a penalty for how far the target lies outside."""
    return ends[1] - ends[0] + 2 / (1 - level) * np.abs(target - target.clip(*ends))


def _sized(
    constant: Band, errors: Errors, held: list[np.ndarray], threads: int
) -> Iterator[tuple[Band, np.ndarray]]:
    """Each model of the errors' size, the plainest first, with its sizes for these rows."""
    rows, sizes = len(errors.target), error_size.fitted_sizes(errors.misses / errors.growth)
    yield constant, np.ones(rows)
    if rows < FEWEST_FOR_A_POWER:
        return
    power = error_size.as_a_power(constant, errors.predictions, sizes, errors.weights)
    yield power, power.sizes(errors.predictions, {})  # one number needs no cross-fitting
    if min(rows, errors.dependence.rows) < FEWEST_FOR_TREES or not errors.columns:
        return

    def trees_without(left_out: np.ndarray) -> Band:
        known = errors.take(~left_out)
        arguments = known.predictions, known.columns, sizes[~left_out], known.weights
        return error_size.with_trees(power, *arguments)

    whole, *others = in_parallel(trees_without, [np.zeros(rows, bool), *held], threads)
    crossed = np.empty(rows)
    for left_out, band in zip(held, others, strict=True):
        own = errors.take(left_out)
        crossed[left_out] = band.sizes(own.predictions, own.columns)
    yield whole, crossed


def _shaped(
    band: Band, errors: Errors, sizes: np.ndarray, rows: Any, level: float, knots: int
) -> Band:
    """With its ends from these rows. No knots make it symmetric; each takes a share of the rows."""
    predictions, target = errors.predictions[rows], errors.target[rows]
    ratios, weights, tail = (
        (target - predictions) / sizes[rows],
        errors.weights[rows],
        (1 - level) / 2,
    )
    until = _often_until(predictions, target == band.least, weights, tail)
    since = _often_until(-predictions, target == band.most, weights, tail)
    band = replace(band, least_until=until, most_from=None if since is None else -since)
    if not knots:
        half = _quantile(np.abs(ratios), weights, level)
        return replace(band, low=[-half], high=[half])
    shares = np.array_split(np.argsort(predictions, kind="stable"), knots)
    places, ends = [float(np.median(predictions[at])) for at in shares], np.zeros((2, knots))
    for end, share in zip(ends, [tail, 1 - tail], strict=True):
        for _ in range(PASSES if knots > 1 else 1):
            beyond = ratios - np.interp(predictions, places, end)
            end += [_quantile(beyond[at], weights[at], share) for at in shares]
    low, high = ends[0].clip(max=0), ends[1].clip(min=0)  # an interval always holds its prediction
    return replace(band, low=low.tolist(), high=high.tolist(), knots=places)


def _often_until(
    predictions: np.ndarray, at_bound: np.ndarray, weights: np.ndarray, tail: float
) -> float | None:
    """The prediction up to which more than a tail of the targets are at the bound.

    An interval that stopped just short of it would miss all of those at once.
    """
    if at_bound.sum() < ROWS_IN_A_TAIL:
        return None
    order = np.argsort(predictions, kind="stable")
    shares = isotonic_regression(at_bound[order], weights=weights[order], increasing=False).x
    if (often := np.count_nonzero(shares > tail)) == len(order):
        return LARGEST
    return float(predictions[order][often - 1 : often + 1].mean()) if often else None


def _quantile(values: np.ndarray, weights: np.ndarray, share: float) -> float:
    """A new row may fall in any gap between the values, so the i-th is at i / (n + 1).

    A conformal quantile rounds outward, by half a row on average. This moves by just that.
    """
    order, new_row = np.argsort(values), weights.sum() / _effective_rows(weights)
    places = np.cumsum(weights[order]) - weights[order] / 2 + new_row / 2
    outward = np.sign(share - 0.5) * new_row / 2
    return float(np.interp(share * (weights.sum() + new_row) + outward, places, values[order]))


def _effective_rows(weights: np.ndarray) -> float:
    return float(weights.sum() ** 2 / np.square(weights).sum())


def _plainest_good(scores: list[np.ndarray]) -> int:
    best = min(scores, key=np.sum)
    gaps = (one - best for one in scores)
    return [gap.sum() <= WORTHWHILE * gap.std() * np.sqrt(len(gap)) for gap in gaps].index(True)
