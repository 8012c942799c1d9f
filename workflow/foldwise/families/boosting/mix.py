"""A fit of one style, and the estimator that averages several."""

from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, RegressorMixin

from foldwise.families.boosting.inputs import Bounds, Diagonals, interacting_pairs, useful_columns
from foldwise.families.boosting.neighbours import Neighbours
from foldwise.families.boosting.styles import NEIGHBOURLY, SMALL_TABLE, styles_for
from foldwise.families.boosting.training import train
from foldwise.splitting.weights import Weights, deviation_of, mean_of, median_of

STAGE = 20  # rounds are summed in stages of this many, so a sum does not depend on who asks
SKEWED = 1.0
AIMS = ("mean", "median", "rate")


class Member:
    """One fit. It learns a target of unit scale, through a log link if that is skewed."""

    def __init__(
        self,
        style: str,
        settings: dict[str, Any],
        aim: str,
        rows: tuple[np.ndarray, np.ndarray, Weights],
        rounds: int,
    ) -> None:
        x, y, weights = rows
        level, spread = mean_of(y, weights), deviation_of(y, weights) or 1
        skewed = (
            style not in ("smooth", *NEIGHBOURLY.values())
            and mean_of(((y - level) / spread) ** 3, weights) > SKEWED
        )
        self.log_link = y.min() >= 0 and level > 0 and (aim == "rate" or (aim == "mean" and skewed))
        self.level = 0.0 if self.log_link else float(level)
        self.unit = float(level if self.log_link else spread)
        self.limits = (y.min(), y.max()) if settings["linear_tree"] else (-np.inf, np.inf)
        if aim == "median":
            self.level = median_of(y, weights)
            self.unit = float(mean_of(np.abs(y - self.level), weights) or 1)
        settings = settings | _objective(aim, self.log_link, settings["learning_rate"])
        self.steps: list[Neighbours | Diagonals | Bounds] = []
        learned = (y - self.level) / self.unit
        if style in NEIGHBOURLY.values():
            self.steps.append(
                near := Neighbours(x, learned, weights, style == NEIGHBOURLY["copies"])
            )
            x = near.apply(x, training=True)
        if pairs := interacting_pairs(x, y, weights, settings.pop("diagonals", 0)):
            self.steps.append(Diagonals(x, pairs))
            x = self.steps[-1].apply(x)
        if settings["linear_tree"]:
            self.steps.append(Bounds.of(x))
            x = self.steps[-1].apply(x)
        self.booster = train(settings, np.ascontiguousarray(x), learned, weights, rounds)

    def _seen(self, x: np.ndarray) -> np.ndarray:
        for step in self.steps:
            x = step.apply(x)
        return np.ascontiguousarray(x)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self._in_own_units(
            self.booster.predict(self._seen(x), raw_score=True, num_threads=1)
        )

    def staged(self, x: np.ndarray, rounds: set[int]) -> dict[int, np.ndarray]:
        """The predictions after each of these numbers of rounds, which are whole stages.

        For one thread at a time: LightGBM keeps the range of rounds in the booster.
        """
        x, total, predictions = self._seen(x), np.zeros(len(x)), {}
        for start in range(0, max(rounds), STAGE):
            if start < self.booster.current_iteration():  # it stops once no split is left
                total += self.booster.predict(x, start, STAGE, raw_score=True, num_threads=1)
            if start + STAGE in rounds:
                predictions[start + STAGE] = self._in_own_units(total)
        return predictions

    def _in_own_units(self, raw: Any) -> np.ndarray:
        return ((np.exp(raw) if self.log_link else raw) * self.unit + self.level).clip(*self.limits)


def _objective(aim: str, log_link: bool, rate: float) -> dict[str, Any]:
    # LightGBM fits no slopes under the absolute error itself. Huber's loss is close to it, and
    # since it caps each step, it needs a higher rate to get there in as many rounds.
    if aim == "median":
        return {"objective": "huber", "alpha": 0.3, "learning_rate": 1.6 * rate}
    if not log_link:
        return {"objective": "l2"}
    # At a power of 1 this is Poisson's loss, without the damped steps of LightGBM's `poisson`.
    return {"objective": "tweedie", "tweedie_variance_power": 1.0 if aim == "rate" else 1.5}


class BoostedMix(RegressorMixin, BaseEstimator):
    """`styles` names the members, joined by +. Each is fitted with so many `seeds`.

    It is to predict the target's `aim`: its mean, its median, or a rate under Poisson's loss.
    """

    def __init__(
        self,
        styles: str = "steps+slopes+smooth",
        n_estimators: int = 600,
        sized_for_rows: int = SMALL_TABLE,
        pace: float = 1.0,
        aim: str = "mean",
        seeds: int = 1,
        random_state: int = 1,
    ) -> None:
        self.styles = styles
        self.n_estimators = n_estimators
        self.sized_for_rows = sized_for_rows
        self.pace = pace
        self.aim = aim
        self.seeds = seeds
        self.random_state = random_state

    def member(
        self, style: str, x: np.ndarray, y: np.ndarray, weights: Weights, turn: int = 0
    ) -> Member:
        settings = styles_for(self.sized_for_rows, self.pace)[style]
        settings["seed"] = (self.random_state + turn) % 2**31
        return Member(style, settings, self.aim, (x, y, weights), self.n_estimators)

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: Weights = None) -> Self:
        self.columns_ = useful_columns(x, y, sample_weight, self.random_state)
        x = x[:, self.columns_]
        members = (
            delayed(self.member)(style, x, y, sample_weight, turn)
            for style in self.styles.split("+")
            for turn in range(self.seeds)
        )
        self.members_ = Parallel(require="sharedmem")(members)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.mean([member.predict(x[:, self.columns_]) for member in self.members_], axis=0)
