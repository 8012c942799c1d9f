"""Which training rows each fold fits on and which it validates on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

NEVER_VALIDATED = -1


@dataclass(frozen=True)
class Folds:
    """Positions refer to the training rows.

    `labels` has a row per repeat, with the fold that validates each row. Rows of one `unit` (a
    group, a time, or copies) stay together. A `block` is a run of whole units, resampled as one.
    """

    labels: np.ndarray
    units: np.ndarray
    blocks: np.ndarray
    in_time: bool = False
    leave_one_out: bool = False

    @cached_property
    def per_repeat(self) -> int:
        return int(self.labels.max()) + 1

    def __len__(self) -> int:
        return len(self.labels) * self.per_repeat

    @cached_property
    def _validation_rows(self) -> list[np.ndarray]:
        rows = []
        for labels in self.labels:
            order = np.argsort(labels, kind="stable")
            rows += np.split(order, np.searchsorted(labels[order], range(self.per_repeat)))[1:]
        return rows

    def repeat_of(self, fold: int) -> int:
        return fold // self.per_repeat

    def validation(self, fold: int) -> np.ndarray:
        return self._validation_rows[fold]

    def trains_on(self, fold: int, labels: np.ndarray) -> np.ndarray:
        own = fold % self.per_repeat
        return labels < own if self.in_time else labels != own

    def train(self, fold: int) -> np.ndarray:
        return np.flatnonzero(self.trains_on(fold, self.labels[self.repeat_of(fold)]))

    def _training_sizes(self, labels: np.ndarray) -> np.ndarray:
        sizes = np.bincount(labels - NEVER_VALIDATED)
        return np.cumsum(sizes)[:-1] if self.in_time else sizes.sum() - sizes[1:]

    @property
    def fewest_training_rows(self) -> int:
        return min(int(self._training_sizes(labels).min()) for labels in self.labels)

    @property
    def validation_share(self) -> float:
        """The folds' validation rows over their training rows."""
        labels = self.labels[0]
        return float((labels != NEVER_VALIDATED).sum() / self._training_sizes(labels).sum())

    def lead_in(self) -> tuple[np.ndarray, np.ndarray]:
        """Training and validation rows for one more fold, before the first. Only time has any."""
        rows = np.flatnonzero(self.labels[0] == NEVER_VALIDATED)
        units = np.unique(self.units[rows])
        length = min(len(np.unique(self.units[self.validation(0)])), len(units) // 2)
        later = np.isin(self.units[rows], units[len(units) - length :])
        return rows[~later], rows[later]

    def among(self, rows: np.ndarray) -> "Folds":
        return replace(
            self, labels=self.labels[:, rows], units=self.units[rows], blocks=self.blocks[rows]
        )

    def coarse(self) -> "Folds":
        """These folds, or ten in place of leave-one-out."""
        if not self.leave_one_out:
            return self
        return replace(self, labels=self.labels % 10, leave_one_out=False)

    def share_of(self, rows: np.ndarray, share: float) -> np.ndarray:
        """About this share of `rows`, in whole units: the first ones, or in time the latest."""
        wanted = max(int(share * len(rows)), 2)
        if wanted >= len(rows):
            return rows
        age = -self.units[rows] if self.in_time else self.units[rows]
        return rows[age <= np.partition(age, wanted - 1)[wanted - 1]]
