"""What a search works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from foldwise.config.metrics import METRICS, Metric
from foldwise.features.encoder import Encoder, Encoding
from foldwise.features.slots import Slot
from foldwise.features.target import TargetRule, TargetScale
from foldwise.splitting.weights import Weights, among

Params = dict[str, Any]


@dataclass(frozen=True)
class Training:
    """What one fit is given. Its weights have a mean of 1."""

    x: np.ndarray
    y: np.ndarray
    weights: Weights
    seed: int

    def take(self, rows: np.ndarray) -> "Training":
        return Training(self.x[rows], self.y[rows], among(self.weights, rows), self.seed)


@dataclass(frozen=True)
class Problem:
    """A recipe's matrix and the target, for the training rows that are searched.

    `all_rows` counts the rows of the final fit, which are more where the search uses a sample, and
    `lowest` is their least target. In time, `timeline` has the slots of the time and of any series.
    """

    matrix: np.ndarray
    slots: tuple[Slot, ...]
    target: np.ndarray
    weights: Weights
    all_rows: int
    lowest: float
    rule: TargetRule
    seed: int = 1
    threads: int = 1
    timeline: tuple[int, ...] = ()
    has_past: bool = False
    kept_together: str = "nothing"  # see `Split`

    @property
    def rows(self) -> int:
        return len(self.target)

    @property
    def scale(self) -> TargetScale:
        return self.rule.scale

    @property
    def metric(self) -> Metric:
        return METRICS[self.rule.metric]

    @cached_property
    def learned_target(self) -> np.ndarray:
        return self.scale.forward(self.target)

    def is_date(self, slot: int) -> bool:
        return any(following.kind == "calendar" for following in self.slots[slot + 1 : slot + 2])

    def take(self, rows: np.ndarray) -> np.ndarray:
        return self.matrix.T.take(rows, axis=1).T  # columns stay contiguous

    def width(self, encoding: Encoding) -> int:
        """The number of columns once encoded."""
        if encoding not in self._widths:
            encoded = Encoder(self.slots, encoding).fit_transform(self.matrix, self.target)
            self._widths[encoding] = encoded.shape[1]
        return self._widths[encoding]

    @cached_property
    def _widths(self) -> dict[Encoding, int]:
        return {}
