"""Prediction intervals from out-of-fold residuals."""

from dataclasses import dataclass
from math import ceil

import numpy as np

LEVEL = 0.9


@dataclass(frozen=True)
class Band:
    """A half-width around each prediction, on the scale of the target's transform if it has one."""

    half_width: float
    transform: str | None = None

    @classmethod
    def from_residuals(
        cls, out_of_fold: np.ndarray, target: np.ndarray, transform: str | None
    ) -> "Band":
        """`out_of_fold` is repeats x rows, with NaN for rows that were not scored."""
        sizes = np.abs(_forward(out_of_fold, transform) - _forward(target, transform))
        sizes = sizes[np.isfinite(out_of_fold)]
        rows = len(sizes) / len(out_of_fold)
        level = min(ceil((rows + 1) * LEVEL) / rows, 1)
        return cls(float(np.sort(sizes)[ceil(level * len(sizes) - 1e-6) - 1]), transform)

    def around(self, predictions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self.transform:
            return predictions - self.half_width, predictions + self.half_width
        shift, factor = int(self.transform == "log1p"), np.exp(self.half_width)
        return (predictions + shift) / factor - shift, (predictions + shift) * factor - shift

    def coverage(self, predictions: np.ndarray, target: np.ndarray) -> float:
        lower, upper = self.around(predictions)
        return float(((lower <= target) & (target <= upper)).mean())


def _forward(values: np.ndarray, transform: str | None) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return getattr(np, transform)(values) if transform else values
