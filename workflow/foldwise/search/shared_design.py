"""One expanded design for all folds, where no fold would encode the rows differently."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from foldwise.data.folds import Folds
from foldwise.features.encoder import Encoder
from foldwise.features.preparation import Preparation, count_terms
from foldwise.search.problem import Problem
from foldwise.search.threads import in_parallel

Summary = TypeVar("Summary")
MAX_SUMMARY_CELLS = 10**8


class SharedDesign:
    """Terms before their final scaling, which each fold does from its own rows."""

    def __init__(self, columns: np.ndarray, degree: int) -> None:
        self._columns = columns
        self._expansion = PolynomialFeatures(degree, include_bias=False, order="F")
        if degree > 1:
            self._expansion.fit(columns[:1])

    @classmethod
    def of(cls, preparation: Preparation, problem: Problem, folds: Folds) -> "SharedDesign | None":
        if preparation.components or np.isnan(problem.matrix).any():
            return None
        encoder = Encoder(problem.slots, preparation.encoding)
        columns = encoder.fit_transform(problem.matrix, problem.learned_target)
        terms = count_terms(columns.shape[1], preparation.degree)
        stored = 0 if folds.leave_one_out else len(folds) * terms**2
        if encoder.averaged_ or 2 * terms > len(columns) or stored > MAX_SUMMARY_CELLS:
            return None
        # A fold leaves out a column that is constant in it. Least squares notices that by itself.
        if not preparation.scale_first and not _vary_in_every_fold(columns, folds):
            return None
        if preparation.scale_first:
            # Only the conditioning depends on these two, and one wild row cannot move them.
            centre = np.median(columns, axis=0)
            spread = np.median(np.abs(columns - centre), axis=0)
            columns = (columns - centre) / np.where(spread > 0, spread, 1)
        return cls(columns, preparation.degree)

    def terms(self, rows: np.ndarray) -> np.ndarray:
        columns = self._columns.T.take(rows, axis=1).T
        return self._expansion.transform(columns) if self._expansion.degree > 1 else columns


def _vary_in_every_fold(columns: np.ndarray, folds: Folds) -> bool:
    def extremes(rows: np.ndarray) -> np.ndarray:
        block = columns.T.take(rows, axis=1)
        return np.array([block.min(axis=1), block.max(axis=1)])

    blocks = FoldBlocks(extremes, folds, threads=1)
    return all(np.ptp(blocks.training(fold), axis=(0, 1)).all() for fold in range(len(folds)))


class FoldBlocks(Generic[Summary]):
    """A summary of each fold's own rows. A fold's training rows are the other folds' blocks."""

    def __init__(
        self, summarise: Callable[[np.ndarray], Summary], folds: Folds, threads: int
    ) -> None:
        self._folds = folds
        self._labels = np.unique(folds.labels[0])
        rows = (np.flatnonzero(row == label) for row in folds.labels for label in self._labels)
        self._summaries = list(in_parallel(summarise, rows, threads))

    def training(self, fold: int) -> list[Summary]:
        first = self._folds.repeat_of(fold) * len(self._labels)
        trained = np.flatnonzero(self._folds.trains_on(fold, self._labels))
        return [self._summaries[first + block] for block in trained]
