"""What a search works on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from foldwise.features.encoder import Encoder, Encoding
from foldwise.features.slots import Slot
from foldwise.features.target import TargetScale

Params = dict[str, Any]


@dataclass(frozen=True)
class Problem:
    """A recipe's matrix and the target, for the training rows that are searched.

    `all_rows` counts the rows of the final fit, which are more where the search uses a sample.
    """

    matrix: np.ndarray
    slots: tuple[Slot, ...]
    target: np.ndarray
    all_rows: int
    scale: TargetScale = TargetScale()  # noqa: RUF009 (it is frozen)
    seed: int = 1
    threads: int = 1

    @property
    def rows(self) -> int:
        return len(self.target)

    @cached_property
    def learned_target(self) -> np.ndarray:
        return self.scale.forward(self.target)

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
