"""A fit of one style, and the estimator that averages several."""

from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, RegressorMixin

from foldwise.families.boosting.inputs import Bounds, Diagonals, interacting_pairs, useful_columns
from foldwise.families.boosting.styles import SMALL_TABLE, styles_for
from foldwise.families.boosting.training import train

STAGE = 20  # rounds are summed in stages of this many, so a sum does not depend on who asks
SKEWED = 1.0


class Member:
    """One fit. It learns a target of unit scale, through a log link if that is skewed."""

    def __init__(
        self, style: str, settings: dict[str, Any], x: np.ndarray, y: np.ndarray, rounds: int
    ) -> None:
        deviations = (y - y.mean()) / (y.std() or 1)
        self.log_link = style != "smooth" and y.min() >= 0 and np.mean(deviations**3) > SKEWED
        self.level = 0.0 if self.log_link else float(y.mean())
        self.unit = float(y.mean() if self.log_link else y.std() or 1)
        self.limits = (y.min(), y.max()) if settings["linear_tree"] else (-np.inf, np.inf)
        settings = settings | {"objective": "tweedie" if self.log_link else "l2"}
        self.steps: list[Diagonals | Bounds] = []
        if pairs := interacting_pairs(x, y, settings.pop("diagonals", 0)):
            self.steps.append(Diagonals(x, pairs))
        if settings["linear_tree"]:
            self.steps.append(Bounds.of(self._seen(x)))
        self.booster = train(settings, self._seen(x), (y - self.level) / self.unit, rounds)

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


class BoostedMix(RegressorMixin, BaseEstimator):
    """`styles` names the members, joined by +. Each is fitted with so many `seeds`."""

    def __init__(
        self,
        styles: str = "steps+slopes+smooth",
        n_estimators: int = 600,
        sized_for_rows: int = SMALL_TABLE,
        pace: float = 1.0,
        seeds: int = 1,
        random_state: int = 1,
    ) -> None:
        self.styles = styles
        self.n_estimators = n_estimators
        self.sized_for_rows = sized_for_rows
        self.pace = pace
        self.seeds = seeds
        self.random_state = random_state

    def member(self, style: str, x: np.ndarray, y: np.ndarray, turn: int = 0) -> Member:
        settings = styles_for(self.sized_for_rows, self.pace)[style]
        return Member(
            style, settings | {"seed": (self.random_state + turn) % 2**31}, x, y, self.n_estimators
        )

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        self.columns_ = useful_columns(x, y, self.random_state)
        x = x[:, self.columns_]
        members = (
            delayed(self.member)(style, x, y, turn)
            for style in self.styles.split("+")
            for turn in range(self.seeds)
        )
        self.members_ = Parallel(require="sharedmem")(members)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.mean([member.predict(x[:, self.columns_]) for member in self.members_], axis=0)
