"""The one question: for these candidates and training rows, what is predicted for other rows?"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import sklearn
from sklearn.pipeline import Pipeline

from foldwise.features.preparation import Steps
from foldwise.features.regressors import RuledRegressor
from foldwise.features.target import TargetRule, TargetScale, WayBack, by_halves
from foldwise.search.family import Family, FoldSolver
from foldwise.search.problem import Params, Problem, Training
from foldwise.search.threads import in_parallel
from foldwise.splitting.folds import Folds
from foldwise.splitting.weights import among, keywords_for


def params_text(params: Params) -> str:
    return json.dumps(params, sort_keys=True, ensure_ascii=False)


def reason_for(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


class Search:
    """Predictions are in the target's units. A candidate that fails predicts NaN.

    `failures` keeps each such candidate's reasons, under its `params_text`.
    """

    def __init__(self, family: Family, problem: Problem) -> None:
        self.family, self.problem = family, problem
        self.failures: dict[str, set[str]] = defaultdict(set)
        self._on_scale = cache(self._rescaled)

    def problem_for(self, params: Params) -> Problem:
        """With the target on the scale that this candidate learns it on."""
        transform = params.get("target_transform", self.problem.scale.transform)
        return self._on_scale(transform, bool(params.get("carry_over")))

    def _rescaled(self, transform: str | None, carries: bool) -> Problem:
        carried = self.problem.timeline if carries else ()
        rule = replace(self.problem.rule, scale=TargetScale(transform), carried=carried)
        scale = self.family.target_scale(replace(self.problem, rule=rule))
        rule = replace(rule, scale=scale, memorises=self.family.memorises)
        return replace(self.problem, rule=rule)

    def steps(self, params: Params) -> Steps:
        """A candidate's unfitted steps, from the recipe's matrix to a prediction."""
        problem = self.problem_for(params)
        steps = self.family.preparation(params).steps(problem.slots, problem.seed)
        steps.append(("model", self.family.estimator(params, problem.seed)))
        if problem.rule.changes_nothing:
            return steps
        return [("model", RuledRegressor(Pipeline(steps), problem.rule))]

    def is_fast(self, params: Params) -> bool:
        return self.family.settings.engine == "fast" and self.family.is_fast(params)

    def predict(self, candidates: list[Params], train: np.ndarray, query: np.ndarray) -> np.ndarray:
        """Candidates x query rows."""
        targets = [self.problem.target[train]]
        return self.predict_each(candidates, train, targets, self.problem.take(query))[0]

    def predict_each(
        self,
        candidates: list[Params],
        train: np.ndarray,
        targets: list[np.ndarray],
        query: np.ndarray,
    ) -> np.ndarray:
        """Targets x candidates x query rows. The rows are prepared once, with the first target."""
        predictions = np.full((len(targets), len(candidates), len(query)), np.nan)
        x, weights = self.problem.take(train), among(self.problem.weights, train)
        inputs = query.clip(*self.problem.rule.reach_of_inputs(x))
        for members, group in self._groups(candidates):
            rule = self.problem_for(group[0]).rule
            raw = Training(x, rule.scale.forward(targets[0]), weights, self.problem.seed)
            calibration = rule.calibration_rows(len(train))
            asked = np.concatenate([inputs, x[calibration]]) if _in_sample(rule) else inputs
            try:
                prepared, asked = self._prepare(group[0], raw, asked)
            except ValueError as error:
                self._record(group, error)
                continue
            for turn, target in enumerate(targets):
                rows = replace(prepared, y=rule.scale.forward(target))
                answers = self._fit_and_predict(group, rows, asked)
                learned, known = np.split(answers, [len(query)], axis=1)
                if len(calibration) and rule.holds_out:
                    known = by_halves(partial(self._held_out, group, rows), calibration)
                way_back = rule.learn(x[:, rule.columns], target, weights, known)
                predictions[turn, members] = way_back(learned, query[:, rule.columns])
        return predictions

    def out_of_fold(
        self, candidates: list[Params], folds: Folds, chosen: Sequence[int]
    ) -> Iterator[np.ndarray]:
        """For each chosen fold, candidates x its validation rows."""
        groups = [
            (*alike, self._across_folds(alike[1], folds)) for alike in self._groups(candidates)
        ]

        def predict_fold(fold: int) -> np.ndarray:
            validation = folds.validation(fold)
            predictions = np.empty((len(candidates), len(validation)))
            for members, group, solver in groups:
                if not solver or (solved := solver(fold, validation)) is None:
                    solved = self.predict(group, folds.train(fold), validation)
                predictions[members] = solved
            return predictions

        closed_form = folds.leave_one_out and all(solver for _, _, solver in groups)
        return in_parallel(predict_fold, chosen, 1 if closed_form else self.problem.threads)

    def _across_folds(self, group: list[Params], folds: Folds) -> FoldSolver | None:
        """The family's solver, with its answers in the target's units."""
        problem = self.problem_for(group[0])
        fast = all(map(self.is_fast, group))
        if not (solver := self.family.across_folds(group, problem, folds) if fast else None):
            return None
        rule, coarse = problem.rule, folds.coarse()
        columns = problem.matrix[:, rule.columns]

        @cache
        def way_back(fold: int) -> WayBack | None:
            train = coarse.train(fold)
            target, weights = problem.target[train], among(problem.weights, train)
            known: np.ndarray | None = np.empty((len(group), 0))
            if len(rows := rule.calibration_rows(len(train))) and folds.leave_one_out:
                raw = Training(
                    problem.take(train), rule.scale.forward(target), weights, problem.seed
                )
                known = self._fit_and_predict(group, *self._prepare(group[0], raw, raw.x[rows]))
            elif len(rows):
                known = solver(fold, train[rows])
            return None if known is None else rule.learn(columns[train], target, weights, known)

        @cache
        def reach(fold: int) -> tuple[Any, Any]:
            return rule.reach_of_inputs(problem.take(coarse.train(fold)))

        def solve(fold: int, rows: np.ndarray) -> np.ndarray | None:
            if (learned := solver(fold, rows)) is None or rule.changes_nothing:
                return learned
            # Leaving one out, these come from one of ten coarser folds, which lacks the row too.
            fold = int(coarse.labels[0, rows[0]]) if folds.leave_one_out else fold
            x, (least, most) = problem.matrix[rows], reach(fold)
            if ((x < least) | (x > most)).any() or not (back := way_back(fold)):
                return None
            return back(learned, columns[rows])

        return solve

    def _groups(self, candidates: list[Params]) -> list[tuple[list[int], list[Params]]]:
        """The candidates that share a preparation and a scale, with their positions."""
        members = defaultdict(list)
        for position, params in enumerate(candidates):
            shared = self.family.preparation(params), self.problem_for(params).rule
            members[shared].append(position)
        return [(alike, [candidates[at] for at in alike]) for alike in members.values()]

    def _prepare(
        self, params: Params, train: Training, query: np.ndarray
    ) -> tuple[Training, np.ndarray]:
        x = train.x
        with sklearn.config_context(skip_parameter_validation=True):
            for _, step in self.family.preparation(params).steps(self.problem.slots, train.seed):
                x = step.fit_transform(x, train.y, **keywords_for(step, train.weights))
                query = step.transform(query)
        return replace(train, x=x), query

    def _held_out(
        self, group: list[Params], rows: Training, train: np.ndarray, query: np.ndarray
    ) -> np.ndarray:
        return self._fit_and_predict(group, rows.take(train), rows.x[query])

    def _fit_and_predict(
        self, group: list[Params], train: Training, query: np.ndarray
    ) -> np.ndarray:
        predictions = np.full((len(group), len(query)), np.nan)
        plain = [position for position, params in enumerate(group) if not self.is_fast(params)]
        if fast := sorted(set(range(len(group))) - set(plain)):
            try:
                predictions[fast] = self.family.sweep([group[at] for at in fast], train, query)
            except self.family.fit_errors:
                plain += fast  # one by one, so that only the candidate at fault is lost
        for position in plain:
            try:
                estimator = self.family.estimator(group[position], train.seed)
                weights = keywords_for(estimator, copy(train.weights))
                fitted = estimator.fit(train.x.copy("K"), train.y.copy(), **weights)
                predictions[position] = np.ravel(fitted.predict(query.copy("K")))
            except MemoryError:
                raise  # no property of the candidate
            except (Exception, SystemExit) as error:  # a user's estimator may raise anything
                self._record([group[position]], error)
        return predictions

    def _record(self, candidates: list[Params], error: BaseException) -> None:
        for params in candidates:
            self.failures[params_text(params)].add(reason_for(error))


def _in_sample(rule: TargetRule) -> bool:
    """Whether a fit must also predict its own calibration rows."""
    return bool(rule.scale.transform or rule.carried) and not rule.holds_out
