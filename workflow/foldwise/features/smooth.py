"""Columns as a smooth model needs them: few enough, on one scale, and with no long tails."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils.extmath import randomized_svd

MOST_COLUMNS, COMPONENTS = 48, 16
SAMPLED_ROWS = 4000
COLLINEAR = 0.995  # of the variance of many columns, in their first components
TAIL = 3  # standard deviations, from which a value is drawn in


@dataclass(frozen=True)
class Skewed:
    """Columns with a long upper tail, such as an age or an income, which a logarithm evens out."""

    columns: np.ndarray
    least: np.ndarray
    unit: np.ndarray

    @classmethod
    def among(cls, x: np.ndarray) -> "Skewed | None":
        least, median, upper = np.quantile(x, [0, 0.5, 0.9], axis=0)
        unit = (np.where(median > least, median, upper) - least) / 4
        with np.errstate(all="ignore"):
            before, after = _skew(x), _skew(np.arcsinh((x - least) / unit))
        columns = np.flatnonzero((before > 1) & (np.abs(after) < before / 2))
        return cls(columns, least[columns], unit[columns]) if len(columns) else None

    def straightened(self, x: np.ndarray) -> np.ndarray:
        x = x.copy()
        x[:, self.columns] = np.arcsinh((x[:, self.columns] - self.least) / self.unit)
        return x


def _skew(x: np.ndarray) -> np.ndarray:
    return np.mean(((x - x.mean(axis=0)) / x.std(axis=0)) ** 3, axis=0)


@dataclass(frozen=True)
class SmoothInputs:
    """Of many columns, the most telling and the first components; of spectra, only the latter."""

    centre: np.ndarray
    spread: np.ndarray
    columns: np.ndarray
    axes: np.ndarray
    skewed: Skewed | None = None

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray, straighten: bool = True) -> "SmoothInputs":
        x, y = (one[:: len(x) // SAMPLED_ROWS + 1] for one in (x, y))
        skewed = Skewed.among(x) if straighten and x.shape[1] <= MOST_COLUMNS else None
        x = skewed.straightened(x) if skewed else x
        low, lower, centre, upper, high = np.quantile(x, [0, 0.1, 0.5, 0.9, 1], axis=0)
        spread = np.maximum(
            np.where(upper > lower, (upper - lower) / 2.56, (high - low) / 2), 1e-300
        )
        width, scaled = x.shape[1], (x - centre) / spread
        if width <= MOST_COLUMNS:
            return cls(centre, spread, np.arange(width), np.zeros((width, 0)), skewed)
        centre, scaled = x.mean(axis=0), _drawn_in(scaled - scaled.mean(axis=0))
        _, strengths, axes = randomized_svd(
            scaled, min(COMPONENTS, len(x) // 2), n_iter=2, random_state=0
        )
        axes = axes.T * len(x) ** 0.5 / strengths.clip(1e-4 * strengths[0] or 1)
        if strengths @ strengths >= COLLINEAR * np.square(scaled).sum():
            return cls(centre, spread, np.arange(0), axes)
        links = sum(
            np.square((y - y.mean()) @ one) / np.square(one).sum(axis=0).clip(1e-9)
            for one in (scaled, np.abs(scaled) - np.abs(scaled).mean(axis=0))
        )
        return cls(centre, spread, np.sort(np.argsort(-links, kind="stable")[:MOST_COLUMNS]), axes)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            x = self.skewed.straightened(x) if self.skewed else x
            scaled = _drawn_in(((x - self.centre) / self.spread).clip(-1e9, 1e9))
        return np.hstack([scaled[:, self.columns], _drawn_in(scaled @ self.axes)])


def _drawn_in(scaled: np.ndarray) -> np.ndarray:
    inner = scaled.clip(-TAIL, TAIL)
    return inner + np.arcsinh(scaled - inner)
