"""The scale on which a model learns the target. Errors are always in the target's own units."""

from dataclasses import dataclass

import numpy as np

LARGEST_EXPONENT = 150.0  # keeps a wild prediction, and the square of its error, finite


@dataclass(frozen=True)
class TargetScale:
    transform: str | None = None
    offset: float = 0.0
    unit: float = 1.0

    def forward(self, target: np.ndarray) -> np.ndarray:
        transformed = getattr(np, self.transform)(target) if self.transform else target
        return (transformed - self.offset) / self.unit

    def back(self, learned: np.ndarray) -> np.ndarray:
        transformed = learned * self.unit + self.offset
        if not self.transform:
            return transformed
        undo = np.exp if self.transform == "log" else np.expm1
        return undo(np.minimum(transformed, LARGEST_EXPONENT))
