"""Least squares by QR. Each fold's block is factored once, and a fold combines the factors."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, solve_triangular

from foldwise.features.scaling import CONSTANT_TERM
from foldwise.search.family import FoldSolver
from foldwise.search.problem import Problem, Training
from foldwise.search.shared_design import FoldBlocks, SharedDesign
from foldwise.splitting.folds import Folds
from foldwise.splitting.weights import Weights, mean_of, or_ones

CUTOFF = 1e-12
"""Directions this much weaker than the strongest are rounding error in a redundant column."""
WELL_CONDITIONED = 1e-8
CACHED_ROWS = 4096


def triangle(matrix: np.ndarray) -> np.ndarray:
    """R of the QR factorisation. It overwrites `matrix`."""
    rows, columns = matrix.shape
    if rows > 2 * (chunk := max(CACHED_ROWS, 8 * columns)):
        parts = [triangle(matrix[start : start + chunk]) for start in range(0, rows, chunk)]
        return triangle(np.concatenate(parts))
    packed = lapack.dgeqrf(matrix, lwork=64 * columns, overwrite_a=True)[0]
    return np.triu(packed[:columns])


def _factor(terms: np.ndarray, y: np.ndarray, weights: Weights) -> np.ndarray:
    stacked = np.empty((len(y), terms.shape[1] + 2), order="F")
    stacked[:, 0], stacked[:, 1:-1], stacked[:, -1] = 1, terms, y
    if weights is not None:
        stacked *= np.sqrt(weights)[:, None]
    return triangle(stacked)


@dataclass(frozen=True)
class Solution:
    """The shortest solution on standardized terms.

    `whiten` maps them to orthonormal scores. `null` has the directions that they do not span, if
    there are at least as many rows as terms.
    """

    centre: np.ndarray
    scale: np.ndarray
    level: float
    whiten: np.ndarray
    weights: np.ndarray
    null: np.ndarray

    @classmethod
    def of(cls, factor: np.ndarray) -> "Solution":
        """From R of [1, terms, y]: its first row holds the means, and the rest is centred."""
        means, body, goal = factor[0, 1:] / factor[0, 0], factor[1:, 1:-1], factor[1:, -1]
        spread = np.linalg.norm(body, axis=0)
        scale = np.where(spread > CONSTANT_TERM * np.abs(factor[0, 1:-1]), spread, np.inf)
        body = body / scale
        terms = body.shape[1]
        if len(body) >= terms and lapack.dtrcon(body[:terms])[0] > WELL_CONDITIONED:
            whiten = solve_triangular(body[:terms], np.eye(terms), check_finite=False)
            weights = solve_triangular(body[:terms], goal[:terms], check_finite=False)
            null = np.empty((terms, 0))
        else:
            left, strengths, right = np.linalg.svd(body, full_matrices=False)
            real = strengths > CUTOFF * strengths.max(initial=0)
            whiten = right[real].T / strengths[real]
            weights = whiten @ (goal @ left[:, real])
            null = right[~real].T
        return cls(means[:-1], scale, means[-1], whiten, weights, null)

    @property
    def rank(self) -> int:
        return int(self.whiten.shape[1])

    def predict(self, terms: np.ndarray) -> np.ndarray:
        return self.level + (terms - self.centre) @ (self.weights / self.scale)

    def leverage(self, terms: np.ndarray) -> np.ndarray:
        """Beyond that of the intercept."""
        return np.square((terms - self.centre) / self.scale @ self.whiten).sum(axis=1)


def solve(terms: np.ndarray, y: np.ndarray, weights: Weights = None) -> Solution:
    return Solution.of(_factor(terms, y, weights))


def predict(train: Training, query: np.ndarray) -> np.ndarray:
    """For terms that are already standardized."""
    x, y, weights = train.x, train.y, train.weights
    level = mean_of(y, weights)
    if x.shape[1] >= len(x):  # a factor would be no smaller than the rows themselves
        centre, roots = mean_of(x, weights, axis=0), np.sqrt(or_ones(weights, len(x)))
        slopes = np.linalg.lstsq((x - centre) * roots[:, None], (y - level) * roots, CUTOFF)[0]
        return level + (query - centre) @ slopes
    return level + solve(x, y - level, weights).predict(query)


def by_blocks(design: SharedDesign, problem: Problem, folds: Folds) -> FoldSolver:
    y, weights = problem.learned_target, problem.weights
    level = np.median(y)

    def square_factor(rows: np.ndarray) -> np.ndarray:
        own = None if weights is None else weights[rows]
        factor = _factor(design.terms(rows), y[rows] - level, own)
        square = np.zeros((factor.shape[1],) * 2, order="F")
        square[: len(factor)] = factor
        return square

    blocks = FoldBlocks(square_factor, _joined, folds, problem.threads)

    def predict_fold(fold: int, rows: np.ndarray) -> np.ndarray | None:
        solution = Solution.of(blocks.training(fold))
        centred = design.terms(rows)
        centred -= solution.centre
        if not _in_span(centred, solution):
            return None
        return level + solution.level + (centred @ (solution.weights / solution.scale))[None]

    return predict_fold


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """R of two sets of rows together, from the R of each."""
    return lapack.dtpqrt(len(second), min(len(second), 8), first, second)[0]


def _in_span(centred: np.ndarray, solution: Solution) -> bool:
    """Off the training rows' span, a prediction depends on the fold's own encoding and scaling."""
    if not solution.null.size:
        return True
    constant = np.isinf(solution.scale)
    if (np.abs(centred[:, constant]) > 1e-9 * np.abs(solution.centre[constant])).any():
        return False
    outside = np.square(centred @ (solution.null / solution.scale[:, None])).sum(axis=1)
    lengths = np.einsum("ij,ij,j->i", centred, centred, solution.scale**-2.0)
    return bool((outside <= 1e-18 * lengths).all())


def leaving_one_out(design: SharedDesign, problem: Problem) -> FoldSolver:
    """A row's residual without it is its residual with it, over one minus its leverage."""
    y, weights = problem.learned_target, or_ones(problem.weights, problem.rows)
    terms, level = design.terms(np.arange(len(y))), np.median(y)
    solution = solve(terms, y - level, problem.weights)
    freedom = 1 - weights / weights.sum() - weights * solution.leverage(terms)
    residuals = y - level - solution.predict(terms)

    def predict_fold(fold: int, rows: np.ndarray) -> np.ndarray | None:
        if len(rows) > 1 or freedom[rows[0]] < 1e-5:  # the division would lose its digits
            return None
        return (y[rows] - residuals[rows] / freedom[rows])[None]

    return predict_fold
