"""One model of a study, ready to be searched."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module

import numpy as np
from joblib import parallel_config
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from foldwise.config.catalog import FAMILIES, module_of
from foldwise.config.settings import Model, Study
from foldwise.features.past import Past
from foldwise.features.planning import floor_recipe, plan_recipe
from foldwise.features.recipe import Recipe
from foldwise.features.regressors import WithPast
from foldwise.features.target import TargetRule, TargetScale
from foldwise.fitting.scores import Scoring
from foldwise.search.candidates import list_candidates
from foldwise.search.problem import Params, Problem
from foldwise.search.search import Search
from foldwise.splitting.dealing import MANY_CELLS
from foldwise.splitting.folds import Folds
from foldwise.splitting.split import Split
from foldwise.splitting.weights import among, keywords_for

SLOW_WORK = 4e9  # rows x columns²
COSTLY_ROWS = 5000
FORECAST_PERIODS = 1e5  # further than anyone forecasts, and no power of it overflows


@dataclass(frozen=True)
class Task:
    study: Study
    name: str
    split: Split
    threads: int = 1
    say: Callable[[str], None] = lambda progress: None

    @property
    def settings(self) -> Model:
        return self.study.models[self.name]

    @property
    def slow(self) -> bool:
        """Whether a fit costs enough for the curves and resamples to be frugal with them."""
        linear_work = len(self.rows) * len(self.recipe.slots) ** 2
        has_text = any(feature.words for feature in self.recipe.features)
        return FAMILIES[self.settings.family].slow or linear_work > SLOW_WORK or has_text

    @property
    def frugal(self) -> bool:
        """On every fold, a curve would cost a slow default search twice what it did itself."""
        return self.slow and not self.settings.params

    @property
    def costly(self) -> bool:
        """A frugal search on so large a table that small resamples say little about its model."""
        rows = len(self.rows)
        return self.frugal and (rows >= COSTLY_ROWS or rows * len(self.recipe.slots) >= MANY_CELLS)

    @cached_property
    def rows(self) -> np.ndarray:
        """The positions of the training rows that are searched. A sample has holes in its past."""
        whole = self.settings.params or FAMILIES[self.settings.family].in_time
        return np.arange(len(self.split.folds.units)) if whole else self.split.sample

    @cached_property
    def folds(self) -> Folds:
        return self.split.folds.among(self.rows)

    @cached_property
    def recipe(self) -> Recipe:
        if self.settings.is_floor:
            return floor_recipe(self.split, FAMILIES[self.settings.family].in_time)
        features, horizon = self.study.features_of(self.name), self.study.split.horizon
        if not horizon or features.past is False:
            return plan_recipe(features, self.split)
        past = Past.of(self.split, horizon, self.study.target_transform)
        return replace(plan_recipe(features, self.split, looks_back=True), past=past)

    @cached_property
    def train_matrix(self) -> np.ndarray:
        return self.recipe.matrix(self.split.train)

    @cached_property
    def search(self) -> Search:
        matrix, kind = self.train_matrix, import_module(module_of(self.settings.family)).FAMILY
        family = kind(self.settings, self.study.metric)
        textbook = family.is_textbook(self.settings.params) and not self.settings.limited
        problem = Problem(
            matrix=matrix
            if len(self.rows) == len(matrix)
            else np.asfortranarray(matrix[self.rows]),
            slots=self.recipe.slots,
            target=self.split.train_target[self.rows],
            weights=among(self.split.train_weights, self.rows),
            all_rows=len(matrix),
            lowest=float(self.split.train_target.min()),
            rule=TargetRule(
                TargetScale(self.study.target_transform),
                self.study.metric,
                limited=not textbook,
                bounds=self.study.given_bounds,
                times=self.recipe.time_slots,
                periods_ahead=FORECAST_PERIODS if self.split.roles.time else 1,
            ),
            timeline=self.recipe.slots_of(self.split.roles.time, self.split.roles.series),
            has_past=bool(self.recipe.past),
            kept_together=self.split.kept_together,
            seed=self.study.split.seed,
            threads=self.threads,
        )
        return Search(family, problem)

    @cached_property
    def scoring(self) -> Scoring:
        """On the rows that are searched."""
        return Scoring.of(self.study.metric, self.split).among(self.rows)

    @cached_property
    def candidates(self) -> list[Params]:
        return list_candidates(self.search)

    @property
    def ignores_weights(self) -> bool:
        """A custom estimator may take none."""
        last = self.search.family.estimator({}, 0)
        while isinstance(last, Pipeline):
            last = last[-1]
        weights = self.split.train_weights
        return weights is not None and not keywords_for(last, weights)

    def fit(self, params: Params) -> Pipeline:
        """A candidate fitted on all training rows, as a pipeline that takes the raw columns."""
        learned = Pipeline(self.search.steps(self.search.family.for_final_fit(params)))
        # A custom estimator's sums might depend on how its work is shared out; a forest's do not.
        workers = 1 if self.settings.family == "custom" else self.threads
        with parallel_config(backend="threading", n_jobs=workers):
            weights = keywords_for(learned, self.split.train_weights)
            learned.fit(self.train_matrix, self.split.train_target, **weights)
        features = (WithPast if self.recipe.past else FunctionTransformer)(self.recipe)
        return Pipeline([("features", features), *learned.steps])
