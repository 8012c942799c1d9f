"""How little many rows say when they err together, as those of one group or one period do."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtri, stdtrit

from foldwise.splitting.split import Split


def clusters_of(split: Split, rows: np.ndarray) -> np.ndarray | None:
    """Which validated rows may err together: a fold in time, or else a group or a place."""
    if split.folds.in_time:
        return split.folds.labels[0, rows]
    return split.folds.units[rows] if split.roles.group or split.roles.near else None


@dataclass(frozen=True)
class Dependence:
    """The errors count as so many independent `rows`, and their size has so much `freedom`."""

    rows: float = np.inf
    freedom: float = np.inf

    @classmethod
    def of(
        cls, errors: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None
    ) -> "Dependence":
        """Satterthwaite's degrees of freedom for the mean square."""
        if clusters is None or not errors.any():
            return cls()
        errors, shares = errors / np.abs(errors).max(), weights / weights.sum()
        cluster = np.unique(clusters, return_inverse=True)[1]
        sizes, squares = np.bincount(cluster, shares), np.bincount(cluster, shares * errors**2)
        products = np.square(np.bincount(cluster, shares * errors)).sum() - shares**2 @ errors**2
        pairs, total = sizes @ sizes - shares @ shares, squares.sum()
        alike = np.clip(products / pairs / total, 0, 1) if pairs > 1e-12 else 0
        rows = 1 / (alike**2 * pairs + shares @ shares)
        # Clusters may also differ in how large their errors are.
        spread = np.square(squares - sizes * total).sum() * len(sizes) / max(len(sizes) - 1, 1)
        by_size = max(2 * total**2 / spread if spread else np.inf, len(sizes))
        return cls(float(rows), max(min(rows, by_size) - 1, 1))

    def widening(self, level: float) -> float:
        """Student's quantile over the normal one."""
        end = (1 + level) / 2
        return float(stdtrit(self.freedom, end) / ndtri(end)) if np.isfinite(self.freedom) else 1.0

    def loss_factors(self, quantiles: tuple[float, float]) -> np.ndarray:
        """By how much the true mean loss may be below and above the measured one."""
        if not np.isfinite(self.freedom):
            return np.ones(2)
        return self.freedom / chdtri(self.freedom, quantiles)
