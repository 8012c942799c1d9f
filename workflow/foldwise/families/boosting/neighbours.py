"""The targets of a row's nearest training rows, as more columns. No row is its own neighbour."""

import numpy as np
from scipy.spatial import KDTree

from foldwise.families.boosting.inputs import Bounds, interacting_pairs, strongest_columns
from foldwise.splitting.weights import Weights, or_ones

COUNTS = np.array([1, 3, 8, 24])
MOST_COLUMNS = 12
POWER = 0.15


class Neighbours:
    """By the two columns that interact most, such as coordinates, and by all that matter.

    With `copies_together`, a new row has no copy among the training rows, so these have none.
    """

    carries = "their features and targets, to find a row's neighbours"

    def __init__(
        self, x: np.ndarray, y: np.ndarray, weights: Weights, copies_together: bool
    ) -> None:
        self.bounds, known = Bounds.of(x), np.arange(len(y))
        self.place = known
        if copies_together:
            known, self.place = np.unique(
                np.column_stack([x, y]), axis=0, return_index=True, return_inverse=True
            )[1:]
        self.y, self.weights = y[known], or_ones(weights, len(y))[known]
        gains = strongest_columns(x, y, weights)
        columns = np.argsort(-gains, kind="stable")[:MOST_COLUMNS]
        self.metrics = [(columns, (gains[columns] / (gains.max() or 1)) ** POWER)]
        self.metrics += [
            (np.array(pair), np.ones(2)) for pair in interacting_pairs(x, y, weights, 1)
        ]
        self.trees = [KDTree(points) for points in self._points(x[known])]

    def _points(self, x: np.ndarray) -> list[np.ndarray]:
        standardized = self.bounds.apply(x)
        return [standardized[:, columns] * scales for columns, scales in self.metrics]

    def apply(self, x: np.ndarray, training: bool = False) -> np.ndarray:
        counts, added = COUNTS.clip(max=len(self.y) - 1), [x]
        for tree, points in zip(self.trees, self._points(x), strict=True):
            distances, rows = tree.query(points, counts[-1] + 1, eps=1)
            own = rows == self.place[:, None] if training else np.zeros(rows.shape, bool)
            own[:, -1] |= ~own.any(axis=1)
            distances, rows = (one[~own].reshape(len(x), -1) for one in (distances, rows))
            weights = self.weights[rows] / (distances + 0.1 * distances[:, -1:] + 1e-9)
            means = np.cumsum(weights * self.y[rows], axis=1) / np.cumsum(weights, axis=1)
            added += [means[:, counts - 1], distances[:, counts[::2] - 1]]
        return np.hstack(added, dtype=np.float32)
