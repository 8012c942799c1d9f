"""Linear models on polynomial terms, with or without a penalty."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import Pipeline

from foldwise.families.bases.coefficients import describe_terms
from foldwise.features.preparation import Preparation, count_terms
from foldwise.search import least_squares
from foldwise.search.family import Family, FoldSolver, Tables, own_params
from foldwise.search.penalized import Penalty, solve_all
from foldwise.search.problem import Params, Problem, Training
from foldwise.search.quadratic import Moments, loss_of
from foldwise.search.shared_design import FoldBlocks, SharedDesign
from foldwise.splitting.folds import Folds
from foldwise.splitting.weights import mean_of

MAX_DEFAULT_TERMS = 300
MAX_DEFAULT_WORK = 1e9  # rows x terms², which is what a fit costs


class LeastSquares(Family):
    memorises = False

    def estimator(self, params: Params, seed: int) -> Any:
        return LinearRegression(**{"tol": least_squares.CUTOFF} | own_params(params))

    def default_search(self, problem: Problem) -> list[Params]:
        return [{"degree": degree} for degree in self.default_degrees(problem, rows_per_term=3)]

    def in_time(self, problem: Problem) -> Params:
        """A line need not end where its series does. A tree does, and so does a line with lags."""
        carried = {"carry_over": True} if problem.timeline and not problem.has_past else {}
        return super().in_time(problem) | carried

    def default_degrees(self, problem: Problem, rows_per_term: float) -> list[int]:
        columns = problem.width(self.encoding)
        limit = min(
            problem.rows / rows_per_term,
            MAX_DEFAULT_TERMS,
            (MAX_DEFAULT_WORK / problem.all_rows) ** 0.5,
        )
        highest = {1: 8, 2: 5}.get(columns, 3)
        return [1, *(at for at in range(2, highest + 1) if count_terms(columns, at) <= limit)]

    def preparation(self, params: Params) -> Preparation:
        penalized, usual = bool(params.get("alpha")), super().preparation(params)
        return replace(
            usual,
            encoding=replace(usual.encoding, reference_level=not penalized),
            scale_first=not penalized,
            centre=params.get("fit_intercept", True),  # or the line would miss the origin
        )

    def validate(self, params: Params, problem: Problem) -> None:
        super().validate(params, problem)
        if params.get("components") and not params.get("fit_intercept", True):
            raise ValueError("components are centred, so they need an intercept.")

    def is_fast(self, params: Params) -> bool:
        return not own_params(params)

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        return least_squares.predict(train, query)[None]

    def across_folds(
        self, candidates: list[Params], problem: Problem, folds: Folds
    ) -> FoldSolver | None:
        if not (design := SharedDesign.of(self.preparation(candidates[0]), problem, folds)):
            return None
        if folds.leave_one_out:
            return least_squares.leaving_one_out(design, problem)
        return least_squares.by_blocks(design, problem, folds)

    def describe(self, fitted: Pipeline, params: Params, problem: Problem) -> Tables:
        return describe_terms(fitted, problem)


class Penalized(LeastSquares):
    """`alpha: 0` is least squares in every respect, so those candidates go to the base class."""

    complexity: ClassVar = {"alpha": -1}

    def penalized_estimator(self, params: Params, seed: int) -> Any:
        raise NotImplementedError

    def penalty(self, params: Params, rows: int) -> Penalty:
        raise NotImplementedError

    def alphas(self, params: Params, problem: Problem) -> np.ndarray:
        """The default search, strongest first, whatever the target's units."""
        raise NotImplementedError

    def estimator(self, params: Params, seed: int) -> Any:
        if params.get("alpha") == 0:
            shared = params.keys() & {"fit_intercept", "positive"}
            return super().estimator({name: params[name] for name in shared}, seed)
        return self.penalized_estimator(params, seed)

    def default_search(self, problem: Problem) -> list[Params]:
        degrees = [{"degree": at} for at in self.default_degrees(problem, rows_per_term=1.5)]
        return [full for params in degrees for full in self.completed(params, problem)]

    def completed(self, params: Params, problem: Problem) -> list[Params]:
        if "alpha" in params:
            return [params]
        return [params | {"alpha": alpha} for alpha in self.alphas(params, problem).tolist()]

    def is_fast(self, params: Params) -> bool:
        return own_params(params).keys() <= {"alpha", "l1_ratio"}

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        if candidates[0]["alpha"] == 0:
            return super().sweep(candidates, train, query)
        penalties = [self.penalty(params, len(train.y)) for params in candidates]
        slopes = solve_all(loss_of(train.x, train.y, train.weights), penalties)
        return mean_of(train.y, train.weights) + np.array([query @ row for row in slopes])

    def across_folds(
        self, candidates: list[Params], problem: Problem, folds: Folds
    ) -> FoldSolver | None:
        if candidates[0]["alpha"] == 0:
            return super().across_folds(candidates, problem, folds)
        preparation, y = self.preparation(candidates[0]), problem.learned_target
        if folds.leave_one_out or not (design := SharedDesign.of(preparation, problem, folds)):
            return None
        terms, weights = design.terms, problem.weights

        def moments_of(rows: np.ndarray) -> Moments:
            return Moments.of(terms(rows), y[rows], None if weights is None else weights[rows])

        blocks = FoldBlocks(moments_of, Moments.joined, folds, problem.threads)

        def predict_fold(fold: int, rows: np.ndarray) -> np.ndarray | None:
            moments = blocks.training(fold)
            if not np.isfinite(moments.products).all():
                return None
            penalties = [self.penalty(params, moments.rows) for params in candidates]
            return moments.predict(solve_all(moments.loss(), penalties), terms(rows))

        return predict_fold

    def plain_or_exact(self, plain: type, exact: type, params: Params, seed: int) -> Any:
        """scikit-learn's own defaults stop far short of the optimum on polynomial terms."""
        if self.settings.engine == "fast" and self.is_fast(params):
            return exact(**own_params(params))
        thorough = {"tol": 1e-10, "max_iter": 100_000, "precompute": True, "random_state": seed}
        return plain(**thorough | own_params(params))


def shrinking_alphas(problem: Problem) -> np.ndarray:
    """L1 penalties from one that keeps no term: no covariance exceeds the target's deviation."""
    decades = 5 if problem.rows > 4 * len(problem.slots) else 3
    return problem.learned_target.std() * np.logspace(0, -decades, 3 * decades + 1)
