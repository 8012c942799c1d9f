"""The default boosting model: the average of a few unlike LightGBM fits.

Their errors differ, so an average beats the best of them, and one fit of each per fold serves
every subset at every number of rounds.

- `steps`: constant leaves, for thresholds and interactions
- `slopes`: a linear model in each leaf, for trends
- `smooth`: the same with random thresholds, for smooth surfaces
- `shallow`: few leaves on subsamples, for small and noisy tables
"""

from dataclasses import dataclass
from typing import Any, Self

import lightgbm
import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, RegressorMixin

STAGE = 20  # rounds are summed in stages of this many, so a sum does not depend on who asks
MAX_COLUMNS = 100
SMALL_TABLE = 2000
REPEATABLE: dict[str, Any] = {
    "n_jobs": 1,
    "verbose": -1,
    "deterministic": True,
    "force_col_wise": True,
}
SKEWED = 1.0


def leaves_for(rows: int) -> int:
    return int(np.clip(rows**0.5 / 3, 4, 48))


def styles_for(rows: int, pace: float = 1) -> dict[str, dict[str, Any]]:
    """Each style's LightGBM parameters for this many rows. `pace` scales the learning rate."""
    leaves = leaves_for(rows)

    def style(rate: float, leaves: int, leaf_rows: int, **own: Any) -> dict[str, Any]:
        shape = {"num_leaves": leaves, "min_child_samples": leaf_rows}
        return {"learning_rate": rate * pace, "linear_tree": "linear_lambda" in own} | shape | own

    sloped, smooth = min(max(rows // 40, 3), 20), min(max(rows // 20, 3), 10)
    fewer = max(6, leaves * 3 // 4)
    if rows < SMALL_TABLE:
        return {
            "steps": style(0.04, 16, 2, extra_trees=True, feature_fraction_bynode=0.5),
            "slopes": style(0.03, leaves, sloped, linear_lambda=3, colsample_bytree=0.6),
            "smooth": style(0.05, fewer, smooth, linear_lambda=0.3, extra_trees=True),
            "shallow": style(0.04, 8, 5, colsample_bytree=0.4, **_subsampled(0.7)),
        }
    sampled = _subsampled(0.8) | {"colsample_bytree": 0.8}
    return {
        "steps": style(0.045, leaves * 4 // 3, 10, reg_lambda=5, **sampled),
        "slopes": style(0.05, leaves, sloped, linear_lambda=3, colsample_bytree=0.8),
        "smooth": style(0.08, fewer, smooth, linear_lambda=1, extra_trees=True),
    }


def _subsampled(share: float) -> dict[str, Any]:
    return {"subsample": share, "subsample_freq": 1}


def _train(settings: dict[str, Any], x: np.ndarray, y: np.ndarray, rounds: int) -> lightgbm.Booster:
    settings = REPEATABLE | {"metric": "None", "min_data_in_bin": 1} | settings
    booster = lightgbm.train(settings, lightgbm.Dataset(x, y), rounds, keep_training_booster=True)
    return booster.free_dataset()


def useful_columns(x: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Of a wide table, the columns that a short, coarse fit finds most useful."""
    if x.shape[1] <= MAX_COLUMNS:
        return np.arange(x.shape[1])
    quick = {"num_leaves": 16, "learning_rate": 0.15, "max_bin": 15, "colsample_bytree": 0.5}
    quick |= {"min_child_samples": 3, "bin_construct_sample_cnt": 1000, "seed": seed}
    gain = _train(quick, x, (y - y.mean()) / (y.std() or 1), 40).feature_importance("gain")
    return np.sort(np.argsort(-gain, kind="stable")[:MAX_COLUMNS])


@dataclass(frozen=True)
class Bounds:
    """Leaves with slopes run away on outliers, so they see clipped, standardized columns."""

    low: np.ndarray
    high: np.ndarray
    centre: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, x: np.ndarray) -> "Bounds":
        ranks = np.round(np.array([0, 0.01, 0.99, 1]) * (len(x) - 1)).astype(int)
        least, lower, upper, most = np.sort(x.T, axis=1)[:, ranks].T.astype(float)
        margin = np.where(upper > lower, (upper - lower) / 2, np.inf)
        low, high = np.maximum(least, lower - margin), np.minimum(most, upper + margin)
        clipped = x.clip(low, high)
        return cls(low, high, clipped.mean(axis=0), np.where(high > low, clipped.std(axis=0), 1))

    def apply(self, x: np.ndarray) -> np.ndarray:
        return ((x.clip(self.low, self.high) - self.centre) / self.spread).astype(np.float32)


class Member:
    """One fit. It learns a target of unit scale, through a log link if that is skewed."""

    def __init__(
        self, style: str, settings: dict[str, Any], x: np.ndarray, y: np.ndarray, rounds: int
    ) -> None:
        deviations = (y - y.mean()) / (y.std() or 1)
        self.log_link = style != "smooth" and y.min() >= 0 and np.mean(deviations**3) > SKEWED
        self.level = 0.0 if self.log_link else float(y.mean())
        self.unit = float(y.mean() if self.log_link else y.std() or 1)
        self.bounds = Bounds.of(x) if settings["linear_tree"] else None
        self.limits = (y.min(), y.max()) if self.bounds else (-np.inf, np.inf)
        self.rounds = rounds
        settings = settings | {"objective": "tweedie" if self.log_link else "l2"}
        self.booster = _train(settings, self._bounded(x), (y - self.level) / self.unit, rounds)

    def _bounded(self, x: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(self.bounds.apply(x) if self.bounds else x)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self._in_own_units(
            self.booster.predict(self._bounded(x), raw_score=True, num_threads=1)
        )

    def staged(self, x: np.ndarray, rounds: set[int]) -> dict[int, np.ndarray]:
        """The predictions after each of these numbers of rounds, which are whole stages.

        For one thread at a time: LightGBM keeps the range of rounds in the booster.
        """
        x, total, predictions = self._bounded(x), np.zeros(len(x)), {}
        for start in range(0, max(rounds), STAGE):
            if start < self.booster.current_iteration():  # it stops once no split is left
                total += self.booster.predict(x, start, STAGE, raw_score=True, num_threads=1)
            if start + STAGE in rounds:
                predictions[start + STAGE] = self._in_own_units(total)
        return predictions

    def _in_own_units(self, raw: Any) -> np.ndarray:
        return ((np.exp(raw) if self.log_link else raw) * self.unit + self.level).clip(*self.limits)


class BoostedMix(RegressorMixin, BaseEstimator):
    """`styles` names the members, joined by +. Their settings suit `sized_for_rows` rows."""

    def __init__(
        self,
        styles: str = "steps+slopes+smooth",
        n_estimators: int = 600,
        sized_for_rows: int = SMALL_TABLE,
        pace: float = 1.0,
        random_state: int = 1,
    ) -> None:
        self.styles = styles
        self.n_estimators = n_estimators
        self.sized_for_rows = sized_for_rows
        self.pace = pace
        self.random_state = random_state

    def member(self, style: str, x: np.ndarray, y: np.ndarray) -> Member:
        settings = styles_for(self.sized_for_rows, self.pace)[style]
        return Member(style, settings | {"seed": self.random_state}, x, y, self.n_estimators)

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        self.columns_ = useful_columns(x, y, self.random_state)
        x = x[:, self.columns_]
        members = (delayed(self.member)(style, x, y) for style in self.styles.split("+"))
        self.members_ = Parallel(require="sharedmem")(members)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.mean([member.predict(x[:, self.columns_]) for member in self.members_], axis=0)
