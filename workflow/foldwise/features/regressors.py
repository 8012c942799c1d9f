"""The estimators of foldwise's own that a saved model may hold."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.ensemble import VotingRegressor
from sklearn.preprocessing import FunctionTransformer

from foldwise.config.metrics import METRICS
from foldwise.features.target import Bounds, TargetRule, by_halves, centre_of
from foldwise.reading.conversion import conform
from foldwise.splitting.weights import Weights, among, keywords_for


class WithPast(FunctionTransformer):
    """The first step for a recipe that has a past. Fitting it learns that past anew."""

    def fit(self, rows: Any, y: Any = None) -> Self:
        past = self.func.past.learned_from(conform(rows, self.func.schema), np.asarray(y, float))
        self.func: Any = replace(self.func, past=past)
        return self


class RuledRegressor(RegressorMixin, BaseEstimator):
    """A regressor that learns and predicts the target by a `TargetRule`."""

    def __init__(self, regressor: Any, rule: TargetRule) -> None:
        self.regressor = regressor
        self.rule = rule

    def fit(self, x: np.ndarray, y: Any, sample_weight: Weights = None) -> Self:
        rule, y = self.rule, np.asarray(y, float)
        learned, rows = rule.scale.forward(y), rule.calibration_rows(len(y))

        def fitted(train: Any) -> Any:
            keywords = keywords_for(self.regressor, among(sample_weight, train))
            return clone(self.regressor).fit(x[train], learned[train], **keywords)

        def held_out(train: np.ndarray, query: np.ndarray) -> np.ndarray:
            try:
                return np.ravel(fitted(train).predict(x[query]))[None]
            except ValueError:  # half of the rows are too few for it
                return np.full((1, len(query)), np.nan)

        self.regressor_ = fitted(slice(None))
        if not len(rows):
            calibration = np.empty((1, 0))
        elif rule.holds_out:
            calibration = by_halves(held_out, rows)
        else:
            calibration = np.ravel(self.regressor_.predict(x[rows]))[None]
        self.way_back_ = rule.learn(x[:, rule.columns], y, among(sample_weight), calibration)
        self.reach_ = rule.reach_of_inputs(x)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        learned = np.ravel(self.regressor_.predict(x.clip(*self.reach_)))
        return self.way_back_(learned[None], x[:, self.rule.columns])[0]


class BestConstant(RegressorMixin, BaseEstimator):
    """Predicts the one value that scores best on its training rows."""

    def __init__(self, metric: str = "rmse") -> None:
        self.metric = metric

    def fit(self, x: np.ndarray, y: Any, sample_weight: Weights = None) -> Self:
        y = np.asarray(y, float)
        self.constant_ = centre_of(METRICS[self.metric], y, y, sample_weight)
        return self

    def predict(self, x: np.ndarray) -> np.ndarray:
        return np.full(len(x), self.constant_)


class BoundedVote(VotingRegressor):
    """A weighted mean that keeps to `bounds`, which a member with named parameters does not."""

    def __init__(
        self, estimators: Any, *, weights: Any = None, bounds: Bounds = (-np.inf, np.inf)
    ) -> None:
        super().__init__(estimators, weights=weights)
        self.bounds = bounds

    def predict(self, rows: Any) -> np.ndarray:
        return super().predict(rows).clip(*self.bounds)
