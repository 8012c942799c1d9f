"""What a family of models tells the search. Only `estimator` is required."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.pipeline import Pipeline

from foldwise.config.settings import Model
from foldwise.features.clock import CYCLES, SEEN_SEASONS
from foldwise.features.encoder import Encoding
from foldwise.features.preparation import Preparation
from foldwise.features.slots import CALENDAR
from foldwise.features.target import TargetScale
from foldwise.search.internals import check_parameters
from foldwise.search.problem import Params, Problem, Training
from foldwise.splitting.folds import Folds

PREPARATION_PARAMS = (
    "degree",
    "components",
    "target_transform",
    "calendar",
    "carry_over",
    "label_words",
)
Tables = dict[str, list[dict[str, Any]]]
FoldSolver = Callable[[int, np.ndarray], np.ndarray | None]
"""From a fold's number and some rows, to candidates x those rows. None where it cannot tell."""


def own_params(params: Params) -> Params:
    return {name: value for name, value in params.items() if name not in PREPARATION_PARAMS}


def in_stages(
    candidates: list[Params], name: str, staged: Callable[[Params, list[int]], np.ndarray]
) -> np.ndarray:
    """Candidates that differ only in the count `name` share the longest one's fit."""
    alike = defaultdict(list)
    predictions: dict[int, np.ndarray] = {}
    for position, params in enumerate(candidates):
        alike[repr(sorted((params | {name: 0}).items()))].append(position)
    for positions in alike.values():
        counts = [candidates[at][name] for at in positions]
        answers = staged(candidates[positions[0]] | {name: max(counts)}, counts)
        predictions |= dict(zip(positions, answers, strict=True))
    return np.array([predictions[at] for at in range(len(candidates))])


class Family:
    encoding = Encoding(max_indicators=100)
    for_trees = False
    memorises = True
    """Whether its errors on its training rows may be far below those on new ones."""
    fit_errors: tuple[type[Exception], ...] = (ValueError,)
    complexity: ClassVar[dict[str, int]] = {}
    """Parameters that make the model more (+1) or less (-1) flexible, the weightiest first."""

    def __init__(self, settings: Model, metric: str) -> None:
        self.settings, self.metric = settings, metric

    def estimator(self, params: Params, seed: int) -> Any:
        """The unfitted scikit-learn regressor for a candidate."""
        raise NotImplementedError

    def parameter_names(self) -> list[str]:
        return list(self.estimator({}, 0).get_params())

    def validate(self, params: Params, problem: Problem) -> None:
        """Raise ValueError, or TypeError, for values that no fit could accept."""
        check_parameters(self.estimator(params, 0))

    def is_textbook(self, params: Params) -> bool:
        """Whether a search that names these has a textbook to keep to, and so no limits."""
        return bool(params) or self.settings.is_object

    def count_trees(self, params: Params) -> int:
        counts = (value for name, value in params.items() if name.endswith("n_estimators"))
        return max((int(one) for one in counts if isinstance(one, int)), default=0)

    def default_search(self, problem: Problem) -> list[Params]:
        return [{}]

    def default_scales(self, problem: Problem) -> list[Params]:
        """What is added to the default search's candidates, to aim them at the metric.

        On a log scale errors are relative, and a mean there is close to a skewed target's median.
        """
        if problem.scale.transform or problem.metric.centre == "mean" or problem.lowest <= 0:
            return [{}]
        return self.with_log_scale(problem)

    def in_time(self, problem: Problem) -> Params:
        """What is added to them in time. A month that has not come round again hides a trend."""
        if not (times := problem.timeline) or not problem.is_date(times[0]):
            return {}
        days = np.ptp(problem.matrix[:, times[0]])
        cycles = zip(CALENDAR, reversed(CYCLES), strict=True)
        parts = [part for part, cycle in cycles if SEEN_SEASONS * cycle <= days]
        return {"calendar": "+".join(parts) or "none"} if len(parts) < len(CALENDAR) else {}

    def with_log_scale(self, problem: Problem) -> list[Params]:
        return [{}, {"target_transform": "log"}]

    def completed(self, params: Params, problem: Problem) -> list[Params]:
        """The candidates that stand for one that the user named."""
        return [params]

    def for_final_fit(self, params: Params) -> Params:
        """The best candidate as it is saved, for what is worth its cost once but not per fold."""
        return params

    def preparation(self, params: Params) -> Preparation:
        parts = str(params.get("calendar", "+".join(CALENDAR))).split("+")
        calendar = tuple(part for part in CALENDAR if part in parts)
        return Preparation(
            replace(self.encoding, calendar=calendar, label_words=params.get("label_words", True)),
            degree=params.get("degree", 1),
            components=params.get("components"),
            for_trees=self.for_trees,
        )

    def target_scale(self, problem: Problem) -> TargetScale:
        return problem.scale

    def is_fast(self, params: Params) -> bool:
        """Whether `sweep` covers this candidate. The plain search takes the others."""
        return False

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        """A row of predictions on `query` for each candidate, sharing the work among them."""
        raise NotImplementedError

    def across_folds(
        self, candidates: list[Params], problem: Problem, folds: Folds
    ) -> FoldSolver | None:
        """`sweep` for any fold, sharing work among folds too. None where that fails."""
        return None

    def describe(self, fitted: Pipeline, params: Params, problem: Problem) -> Tables:
        """Rows for the tables that explain a fitted model, by the table's name."""
        return {}
