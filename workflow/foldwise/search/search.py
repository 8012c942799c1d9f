"""The one question: for these candidates and training rows, what is predicted for other rows?"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import sklearn
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from foldwise.features.preparation import Preparation, Steps
from foldwise.features.target import TargetScale
from foldwise.search.family import Family
from foldwise.search.problem import Params, Problem
from foldwise.search.threads import in_parallel
from foldwise.splitting.folds import Folds


def params_text(params: Params) -> str:
    return json.dumps(params, sort_keys=True, ensure_ascii=False)


def reason_for(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


class Search:
    """Predictions are in the target's units. A candidate that fails predicts NaN.

    `failures` keeps each such candidate's reasons, under its `params_text`.
    """

    def __init__(self, family: Family, problem: Problem) -> None:
        self.family = family
        self.problem = replace(problem, scale=family.target_scale(problem))
        self.failures: dict[str, set[str]] = defaultdict(set)

    def steps(self, params: Params) -> Steps:
        """A candidate's unfitted steps, from the recipe's matrix to a prediction."""
        problem = self.problem
        steps = self.family.preparation(params).steps(problem.slots, problem.seed)
        steps.append(("model", self.family.estimator(params, problem.seed)))
        if problem.scale == TargetScale():
            return steps
        rescaled = TransformedTargetRegressor(
            Pipeline(steps),
            func=problem.scale.forward,
            inverse_func=problem.scale.back,
            check_inverse=False,
        )
        return [("model", rescaled)]

    def predict(self, candidates: list[Params], train: np.ndarray, query: np.ndarray) -> np.ndarray:
        """Candidates x query rows."""
        problem = self.problem
        y = problem.learned_target[train]
        return self.predict_each(candidates, problem.take(train), [y], problem.take(query))[0]

    def predict_each(
        self, candidates: list[Params], x: np.ndarray, targets: list[np.ndarray], query: np.ndarray
    ) -> np.ndarray:
        """Targets x candidates x query rows. The rows are prepared once, with the first target."""
        predictions = np.full((len(targets), len(candidates), len(query)), np.nan)
        for preparation, members in self._by_preparation(candidates).items():
            group = [candidates[member] for member in members]
            try:
                prepared, asked = self._prepare(preparation, x, targets[0], query)
            except (ValueError, MemoryError) as error:
                self._record(group, error)
                continue
            for turn, y in enumerate(targets):
                predictions[turn, members] = self._fit_and_predict(group, prepared, y, asked)
        return self.problem.scale.back(predictions)

    def out_of_fold(
        self, candidates: list[Params], folds: Folds, chosen: Sequence[int]
    ) -> Iterator[np.ndarray]:
        """For each chosen fold, candidates x its validation rows."""
        groups = []
        for members in self._by_preparation(candidates).values():
            group = [candidates[member] for member in members]
            shared = all(map(self.is_fast, group))
            solver = self.family.across_folds(group, self.problem, folds) if shared else None
            groups.append((members, group, solver))

        def predict_fold(fold: int) -> np.ndarray:
            validation = folds.validation(fold)
            predictions = np.empty((len(candidates), len(validation)))
            for members, group, solver in groups:
                if solver and (solved := solver(fold)) is not None:
                    predictions[members] = self.problem.scale.back(solved)
                else:
                    predictions[members] = self.predict(group, folds.train(fold), validation)
            return predictions

        closed_form = folds.leave_one_out and all(solver for _, _, solver in groups)
        return in_parallel(predict_fold, chosen, 1 if closed_form else self.problem.threads)

    def _by_preparation(self, candidates: list[Params]) -> dict[Preparation, list[int]]:
        members = defaultdict(list)
        for position, params in enumerate(candidates):
            members[self.family.preparation(params)].append(position)
        return members

    def _prepare(
        self, preparation: Preparation, x: np.ndarray, y: np.ndarray, query: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        with sklearn.config_context(skip_parameter_validation=True):
            for _, step in preparation.steps(self.problem.slots, self.problem.seed):
                x, query = step.fit_transform(x, y), step.transform(query)
        return x, query

    def is_fast(self, params: Params) -> bool:
        return self.family.settings.engine == "fast" and self.family.is_fast(params)

    def _fit_and_predict(
        self, group: list[Params], x: np.ndarray, y: np.ndarray, query: np.ndarray
    ) -> np.ndarray:
        predictions = np.full((len(group), len(query)), np.nan)
        seed = self.problem.seed
        plain = [position for position, params in enumerate(group) if not self.is_fast(params)]
        if fast := sorted(set(range(len(group))) - set(plain)):
            try:
                predictions[fast] = self.family.sweep([group[at] for at in fast], x, y, query, seed)
            except self.family.fit_errors:
                plain += fast  # one by one, so that only the candidate at fault is lost
        for position in plain:
            try:
                fitted = self.family.estimator(group[position], seed).fit(x.copy("K"), y.copy())
                predictions[position] = np.ravel(fitted.predict(query.copy("K")))
            except Exception as error:  # a user's estimator may raise anything
                self._record([group[position]], error)
        return predictions

    def _record(self, candidates: list[Params], error: Exception) -> None:
        for params in candidates:
            self.failures[params_text(params)].add(reason_for(error))
