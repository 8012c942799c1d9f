"""What a text says of the target: a ridge regression on the TF-IDF of its words and their pairs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from foldwise.splitting.weights import Weights, mean_of, or_ones

PARTS = 5
PENALTY = 1.0
ITERATIONS = 12
PAIR = 2**26  # above any word's code


def _terms(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row and the key of each word, and of each pair of words in a row."""
    keys = np.hstack([codes, (codes[:, :-1] + 1) * PAIR + codes[:, 1:]])
    rows, places = np.nonzero(keys >= 0)
    return rows, keys[rows, places].astype(np.int64)


@dataclass(frozen=True)
class TextScore:
    """A text is a row of word codes, with NaN for an unknown word and after its end."""

    keys: np.ndarray
    rarities: np.ndarray
    slopes: np.ndarray
    level: float

    @classmethod
    def learn(
        cls, codes: np.ndarray, y: np.ndarray, weights: Weights
    ) -> tuple["TextScore", np.ndarray]:
        """And each row's score from a fit that saw neither it nor any text equal to it."""
        rows, keys = _terms(codes)
        terms, distinct = pd.factorize(keys)
        uses = np.bincount(terms, minlength=len(distinct))
        kept = np.flatnonzero(uses > 1)[np.argsort(distinct[uses > 1])]
        columns = np.full(len(uses), -1)
        columns[kept] = np.arange(len(kept))
        rarities, level = 1 + np.log1p(len(y) / uses[kept]), float(mean_of(y, weights))
        matrix = _weighted(rows, columns[terms], rarities, len(y))
        part = pd.factorize(np.bincount(rows, np.sqrt(keys + 2), len(y)))[0] % PARTS
        counted = (part[:, None] != np.arange(PARTS + 1)) * or_ones(weights, len(y))[:, None]
        slopes = _ridges(matrix, y - level, counted)
        held_out = level + (matrix @ slopes)[np.arange(len(y)), part]
        return cls(distinct[kept], rarities, slopes[:, -1], level), held_out

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        rows, keys = _terms(codes)
        columns = pd.Index(self.keys).get_indexer(keys)
        return self.level + _weighted(rows, columns, self.rarities, len(codes)) @ self.slopes


def _weighted(rows: np.ndarray, columns: np.ndarray, rarities: np.ndarray, count: int) -> csr_array:
    rows, columns = rows[columns >= 0], columns[columns >= 0]
    values = rarities[columns] / np.sqrt(np.bincount(rows, rarities[columns] ** 2, count))[rows]
    return csr_array(
        (values, columns, np.searchsorted(rows, np.arange(count + 1))), (count, len(rarities))
    )


def _ridges(matrix: csr_array, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """One for each column of the rows' weights, side by side, by conjugate gradients."""
    transposed, tiny = matrix.T, np.finfo(float).tiny
    direction = residual = transposed @ (weights * y[:, None])
    slopes, size = np.zeros_like(residual), np.einsum("ij,ij->j", residual, residual)
    for _ in range(ITERATIONS):
        image = transposed @ (weights * (matrix @ direction)) + PENALTY * direction
        step = size / (np.einsum("ij,ij->j", direction, image) + tiny)
        slopes += step * direction
        residual, before = residual - step * image, size
        size = np.einsum("ij,ij->j", residual, residual)
        direction = residual + size / (before + tiny) * direction
    return slopes
