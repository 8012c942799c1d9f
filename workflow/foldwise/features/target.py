"""The scale on which a model learns the target, and the way back to a prediction in its units."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.config.metrics import METRICS, Metric
from foldwise.features.carry import Carry
from foldwise.splitting.weights import Weights, among, mean_of, median_of, or_ones

LARGEST_EXPONENT = 150.0  # keeps a wild prediction, and the square of its error, finite
POSITIVE_FLOOR = 1e-3  # of the target's mean, or of its median above zero if that is less
MOST_RANGES = 9  # beyond the training targets, and so within ten of each of them
MOST_FACTOR = 3  # the same on a log scale
FARTHEST_INPUT = 10  # in ranges of its column
CALIBRATION_ROWS = 20_000

Bounds = tuple[float, float]


def centre_of(metric: Metric, values: np.ndarray, target: np.ndarray, weights: Weights) -> float:
    if metric.emphasis:
        weights = or_ones(weights, len(target)) * metric.emphasis(target)
    return float((mean_of if metric.centre == "mean" else median_of)(values, weights))


def bounds_of(target: np.ndarray, given: Bounds | None) -> Bounds:
    """The least and the most that the target can be: as given, or as these rows suggest."""
    if given:
        return given
    return (-np.inf, np.inf) if target.min() < 0 else (0.0, 1.0 if target.max() <= 1 else np.inf)


@dataclass(frozen=True)
class TargetScale:
    transform: str | None = None
    offset: float = 0.0
    unit: float = 1.0

    @property
    def shift(self) -> int:
        """What is added to the target before its logarithm is taken."""
        return int(self.transform == "log1p")

    def forward(self, target: np.ndarray) -> np.ndarray:
        transformed = getattr(np, self.transform)(target) if self.transform else target
        return (transformed - self.offset) / self.unit

    def back(self, learned: np.ndarray, log_factor: Any = 0.0) -> np.ndarray:
        transformed = learned * self.unit + self.offset
        if not self.transform:
            return transformed
        undo = np.exp if self.transform == "log" else np.expm1
        return undo(np.minimum(transformed + log_factor, LARGEST_EXPONENT))


@dataclass(frozen=True)
class TargetRule:
    """How any fit of a model treats the target.

    A `limited` model keeps to the `bounds` and near its training targets. `times` are the columns
    along which a trend may take it further, for so many `periods_ahead` of the training period's
    length. One that `memorises` its training rows says little on them of how wrong it is.
    Misses are carried over along the columns in `carried`: the time, and any series.
    """

    scale: TargetScale = TargetScale()
    metric: str = "rmse"
    limited: bool = False
    bounds: Bounds | None = None
    times: tuple[int, ...] = ()
    periods_ahead: float = 1
    memorises: bool = False
    carried: tuple[int, ...] = ()

    @property
    def columns(self) -> tuple[int, ...]:
        """Those that the way back reads."""
        return self.times + self.carried

    @property
    def changes_nothing(self) -> bool:
        changed = self.limited or self.carried or METRICS[self.metric].positive
        return self.scale == TargetScale() and not changed

    @property
    def holds_out(self) -> bool:
        """Whether the calibration rows are predicted by fits that have not seen them."""
        return self.memorises and not self.carried and METRICS[self.metric].centre == "mean"

    def calibration_rows(self, rows: int) -> np.ndarray:
        """The training rows whose predictions show a log scale's bias, and the last misses."""
        if self.carried:
            return np.arange(rows)[-CALIBRATION_ROWS:]
        count = min(rows, CALIBRATION_ROWS) if self.scale.transform and rows >= 4 else 0
        return np.linspace(0, rows - 1, count).astype(int)

    def reach_of_inputs(self, x: np.ndarray) -> tuple[Any, Any]:
        """The least and the most that each column is taken to be, given a fit's training rows.

        A column that hardly varied, and so hardly counted, cannot then decide a prediction.
        """
        if not self.limited:
            return -np.inf, np.inf
        least, most = np.fmin.reduce(x), np.fmax.reduce(x)
        margin = np.where(most > least, FARTHEST_INPUT * (most - least), np.inf)
        margin[list(self.times)] *= self.periods_ahead
        return np.nan_to_num(least) - margin, np.nan_to_num(most) + margin

    def learn(
        self, columns: np.ndarray, target: np.ndarray, weights: Weights, calibration: np.ndarray
    ) -> "WayBack":
        """From a fit's training rows. `calibration` is candidates x its calibration rows."""
        rows = self.calibration_rows(len(target))
        factors = [self._log_factor(one, target[rows], among(weights, rows)) for one in calibration]
        low, high = bounds_of(target, self.bounds) if self.limited else (-np.inf, np.inf)
        if METRICS[self.metric].positive:
            positive = target[target > 0]
            usual = min(mean_of(target, weights), np.median(positive)) if len(positive) else 1
            low = max(low, POSITIVE_FLOOR * usual)
        seen = float(target.min()), float(target.max())
        times, carry = columns[:, : len(self.times)], None
        span = np.fmin.reduce(times), np.fmax.reduce(times)
        if self.carried:
            misses = self.scale.forward(target[rows]) - calibration
            carry = Carry.of(*self.time_and_series(columns[rows]), misses)
        return WayBack(self, np.array(factors)[:, None], (low, max(low, high)), seen, span, carry)

    def time_and_series(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        time, *series = columns.T[len(self.times) :]
        return time, series[0] if series else np.zeros(len(time))

    def _log_factor(self, learned: np.ndarray, target: np.ndarray, weights: Weights) -> float:
        """The factor on every prediction that serves the metric best: for a mean, equal totals."""
        if not self.scale.transform or not len(target) or np.isnan(learned).any():
            return 0.0
        actual = target + self.scale.shift
        predicted = (self.scale.back(learned) + self.scale.shift).clip(actual.min(), actual.max())
        weights = or_ones(weights, len(actual)) * predicted
        return float(np.log(centre_of(METRICS[self.metric], actual / predicted, target, weights)))


def by_halves(
    predict: Callable[[np.ndarray, np.ndarray], np.ndarray], rows: np.ndarray
) -> np.ndarray:
    """Candidates x `rows`. Each half is predicted from the other, by `predict(train, query)`."""
    even, odd = predict(rows[1::2], rows[::2]), predict(rows[::2], rows[1::2])
    both = np.empty((len(even), len(rows)))
    both[:, ::2], both[:, 1::2] = even, odd
    return both


@dataclass(frozen=True)
class WayBack:
    """What one fit has learned of the target. `seen` and `span` are its range and its times'."""

    rule: TargetRule
    log_factors: np.ndarray
    bounds: Bounds
    seen: tuple[float, float]
    span: tuple[np.ndarray, np.ndarray]
    carry: Carry | None = None

    def __call__(self, learned: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """From candidates x rows on the learned scale, to the target's units."""
        if self.carry:
            learned = learned + self.carry(*self.rule.time_and_series(columns))
        predictions = self.rule.scale.back(learned, self.log_factors)
        if self.rule.limited:
            predictions = predictions.clip(*self._reach(columns[:, : len(self.rule.times)]))
        return predictions.clip(*self.bounds)

    def _reach(self, times: np.ndarray) -> tuple[Any, Any]:
        (least, most), (first, last), scale = self.seen, self.span, self.rule.scale
        beyond = np.fmax(times - last, first - times) / np.where(last > first, last - first, np.inf)
        spans = np.fmax.reduce(beyond, axis=1, initial=0).clip(max=self.rule.periods_ahead)
        margin = MOST_RANGES * (most - least) * (1 + spans)
        if not scale.transform:
            return least - margin, most + margin
        least, most = least + scale.shift, most + scale.shift
        trend = np.exp(np.minimum(np.log(most / least) * spans, LARGEST_EXPONENT))
        highest = np.minimum(most * MOST_FACTOR, most + margin) * trend
        return least / MOST_FACTOR / trend - scale.shift, highest - scale.shift
