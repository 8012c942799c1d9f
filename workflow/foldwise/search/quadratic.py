"""The squared loss on standardized terms, in the form that is cheapest for the table's shape."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from foldwise.splitting.weights import Weights, mean_of, or_ones

JITTER = 1e-12
"""Added to the diagonal, so that a step among redundant terms has a direction."""


@dataclass(frozen=True)
class Moments:
    """The means and centred cross-products of some rows' terms, with the target last."""

    rows: int
    weight: float
    means: np.ndarray
    products: np.ndarray

    @classmethod
    def of(cls, terms: np.ndarray, y: np.ndarray, weights: Weights) -> "Moments":
        centred = np.empty((len(y), terms.shape[1] + 1), order="F")
        centred[:, :-1], centred[:, -1] = terms, y
        means = mean_of(centred, weights, axis=0)
        centred -= means
        if weights is not None:
            centred *= np.sqrt(weights)[:, None]
        return cls(len(y), float(or_ones(weights, len(y)).sum()), means, centred.T @ centred)

    def joined(self, other: "Moments") -> "Moments":
        """Only sums: nothing is subtracted, so a row that is left out leaves no trace."""
        weight, shift = self.weight + other.weight, other.means - self.means
        between = np.outer(shift, shift * (self.weight * other.weight / weight))
        means = self.means + shift * (other.weight / weight)
        products = self.products + other.products + between
        return Moments(self.rows + other.rows, weight, means, products)

    @cached_property
    def scale(self) -> np.ndarray:
        """Each term's standard deviation; infinite for a constant, which then drops out."""
        deviation = np.sqrt(np.diag(self.products)[:-1] / self.weight)
        noise = self.rows * np.finfo(float).eps * np.abs(self.means[:-1])
        return np.where(deviation > noise, deviation, np.inf)

    def loss(self) -> "Tall":
        scaled = self.products[:-1] / self.weight / self.scale[:, None]
        return Tall(scaled[:, :-1] / self.scale, scaled[:, -1])

    def predict(self, weights: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """A row of predictions for each row of standardized weights."""
        centred = terms - self.means[:-1]
        return self.means[-1] + np.array([centred @ row for row in weights / self.scale])


@dataclass(frozen=True)
class Tall:
    """With more rows than terms: the Gram matrix, and each term's covariance with the target."""

    gram: np.ndarray
    covariance: np.ndarray

    def times(self, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return weights @ self.gram[terms]

    def solve(self, terms: np.ndarray, l2: float, right: np.ndarray) -> np.ndarray:
        return _solve_shifted(self.gram[terms][:, terms], l2, right)

    def ridge(self, l2: float) -> np.ndarray:
        strengths, axes = self._spectrum
        return axes @ (self.covariance @ axes / (strengths + l2))

    @cached_property
    def _spectrum(self) -> tuple[np.ndarray, np.ndarray]:
        strengths, axes = np.linalg.eigh(self.gram)
        return strengths.clip(0), axes


class Wide:
    """With more terms than rows, every system is solved at the size of the rows."""

    def __init__(self, centred: np.ndarray, y: np.ndarray) -> None:
        self.root = np.ascontiguousarray(centred.T) / np.sqrt(len(y))
        self.goal = y / np.sqrt(len(y))
        self.covariance = self.root @ self.goal

    def times(self, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.root @ (weights @ self.root[terms])

    def solve(self, terms: np.ndarray, l2: float, right: np.ndarray) -> np.ndarray:
        root = self.root[terms]
        if len(terms) <= len(self.goal) or l2 < 1e-6:
            return _solve_shifted(root @ root.T, l2, right)
        return (right - root @ _solve_shifted(root.T @ root, l2, right @ root, 0)) / l2

    def ridge(self, l2: float) -> np.ndarray:
        return self.root @ self._dual.ridge(l2)

    @cached_property
    def _dual(self) -> Tall:
        return Tall(self.root.T @ self.root, self.goal)


Loss = Tall | Wide


def loss_of(x: np.ndarray, y: np.ndarray, weights: Weights = None) -> Loss:
    """For terms that are already standardized, and weights with a mean of 1."""
    y = y - mean_of(y, weights)
    if weights is not None:
        x, y = x * np.sqrt(weights)[:, None], y * np.sqrt(weights)
    return Wide(x, y) if x.shape[1] > len(x) else Tall(x.T @ x / len(x), y @ x / len(x))


def _solve_shifted(
    gram: np.ndarray, l2: float, right: np.ndarray, jitter: float = JITTER
) -> np.ndarray:
    gram.flat[:: len(gram) + 1] += l2 + jitter
    _, solution, failed = lapack.dposv(gram.T, right)
    return np.linalg.solve(gram, right) if failed else solution
