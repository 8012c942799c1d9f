"""One expanded design for all folds, where no fold would encode the rows differently."""

from collections.abc import Callable
from functools import reduce
from itertools import accumulate
from typing import Generic, TypeVar

import numpy as np
from sklearn.preprocessing import PolynomialFeatures

from foldwise.features.encoder import Encoder
from foldwise.features.preparation import Preparation, count_terms
from foldwise.search.problem import Problem
from foldwise.search.threads import in_parallel
from foldwise.splitting.folds import Folds

Summary = TypeVar("Summary")
MAX_SUMMARY_CELLS = 3 * 10**7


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
        if (
            encoder.averaged_
            or encoder.texts_
            or 2 * terms > len(columns)
            or stored > MAX_SUMMARY_CELLS
        ):
            return None
        # A fold leaves out a column that is constant in it. Least squares notices that by itself.
        if not preparation.scale_first and not _vary_in_every_fold(columns, folds):
            return None
        if preparation.scale_first:
            # Only the conditioning depends on these two, and one wild row cannot move them.
            some = columns[:: len(columns) // 1000 + 1]
            centre = np.median(some, axis=0)
            spread = np.median(np.abs(some - centre), axis=0)
            columns = (columns - centre) / np.where(spread > 0, spread, 1)
        return cls(columns, preparation.degree)

    def terms(self, rows: np.ndarray) -> np.ndarray:
        columns = self._columns.T.take(rows, axis=1).T
        return self._expansion.transform(columns) if self._expansion.degree > 1 else columns


def _vary_in_every_fold(columns: np.ndarray, folds: Folds) -> bool:
    def extremes(block: np.ndarray) -> np.ndarray:
        return np.array([block.min(axis=0), block.max(axis=0)])

    blocks = FoldBlocks(
        lambda rows: extremes(columns.T.take(rows, axis=1).T),
        lambda first, second: extremes(np.concatenate([first, second])),
        folds,
        threads=1,
    )
    return all(np.ptp(blocks.training(fold), axis=0).all() for fold in range(len(folds)))


class FoldBlocks(Generic[Summary]):
    """Summarises each fold's rows once. A fold trains on the blocks before and after its own."""

    def __init__(
        self,
        summarise: Callable[[np.ndarray], Summary],
        join: Callable[[Summary, Summary], Summary],
        folds: Folds,
        threads: int,
    ) -> None:
        self._join = join
        self._sides: list[list[Summary]] = []
        for labels in folds.labels:
            rows = (np.flatnonzero(labels == label) for label in np.unique(labels))
            blocks = list(in_parallel(summarise, rows, threads))
            before = [[joined] for joined in accumulate(blocks[:-1], join)]
            if folds.in_time:
                self._sides += before
            else:
                after = [[joined] for joined in accumulate(blocks[:0:-1], join)][::-1]
                self._sides += map(list.__add__, [[], *before], [*after, []])

    def training(self, fold: int) -> Summary:
        return reduce(self._join, self._sides[fold])
