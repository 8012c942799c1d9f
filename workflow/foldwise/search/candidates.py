"""From a model's settings to its list of candidates, checked before anything is fitted."""

import re
import sys
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from scipy import stats
from sklearn.model_selection import ParameterGrid, ParameterSampler

from foldwise.config.values import MAX_CANDIDATES, Range
from foldwise.errors import InputError, suggest, under_key
from foldwise.features.preparation import count_terms
from foldwise.features.slots import CALENDAR
from foldwise.search.family import PREPARATION_PARAMS, Family
from foldwise.search.internals import takes_whole_numbers
from foldwise.search.problem import Params, Problem
from foldwise.search.search import Search, params_text

MAX_DEGREE = 50
MAX_TREES = 100_000
MAX_TERMS = 20_000
MAX_EXPANDED_CELLS = 10**9
COUNTING = re.compile(r"(n|num|max|min)_(?!.*(weight|gain|impurity|hessian|delta)).*")


def list_candidates(search: Search) -> list[Params]:
    family, problem, settings = search.family, search.problem, search.family.settings
    family.estimator({}, problem.seed)  # a custom one may not exist
    if settings.params:
        named = _named_candidates(family, problem.seed)
        for params in named:
            _validate(family, params, problem)
        candidates = [
            full for one in named for full in family.completed(one, search.problem_for(one))
        ]
    else:
        in_time = family.in_time(problem)
        candidates = [
            params | scale | in_time
            for scale in family.default_scales(problem)
            for params in family.default_search(search.problem_for(scale))
        ]
        drawn = np.random.RandomState(problem.seed).permutation(len(candidates))[: settings.n_iter]
        candidates = [candidates[position] for position in sorted(drawn)]
    _require_few_enough(len(candidates))
    return list({params_text(params): params for params in candidates}.values())


def _named_candidates(family: Family, seed: int) -> list[Params]:
    settings = family.settings
    known = [*family.parameter_names(), *PREPARATION_PARAMS]
    estimator = family.estimator({}, seed)
    space = {}
    for name, values in settings.params.items():
        if name not in known:
            offer = suggest(name, [*known, *type(settings).model_fields])
            raise InputError(f"{settings.family} has no such parameter. {offer}", name)
        with under_key(name):
            space[name] = _dimension(values, _counts(name, estimator), family)
    if all(isinstance(values, list) for values in space.values()):
        combinations = prod(map(len, space.values()))
        if settings.n_iter is None or settings.n_iter >= combinations:
            _require_few_enough(combinations)
            return list(ParameterGrid(space))
        if combinations > sys.maxsize:  # too many to number, and so many that no two draws meet
            space = {name: _OneOf(values) for name, values in space.items()}
    drawn = ParameterSampler(space, settings.n_iter, random_state=seed)
    return [{name: _plain(value) for name, value in params.items()} for params in drawn]


def _counts(name: str, estimator: Any) -> bool:
    """A whole default proves nothing where scikit-learn says what it accepts: see `alpha=1`."""
    if name in PREPARATION_PARAMS or name.endswith("random_state"):
        return True
    if (whole := takes_whole_numbers(estimator, name)) is not None:
        return whole
    return type(estimator.get_params().get(name)) is int or bool(COUNTING.fullmatch(name))


def _dimension(values: list[Any] | Range, counts: bool, family: Family) -> Any:
    """A list of values, or a distribution to draw from."""
    if isinstance(values, list):
        return [int(value) if counts and _is_whole_count(value) else value for value in values]
    low, high = values.start, values.stop
    whole = counts and low.is_integer() and high.is_integer()
    if values.steps:
        grid = (np.geomspace if values.log else np.linspace)(low, high, values.steps)
        return list(dict.fromkeys(round(at) if whole else float(f"{at:.12g}") for at in grid))
    if family.settings.n_iter is None:
        if not whole:
            raise InputError("a continuous range needs `steps` for a grid, or the model `n_iter`.")
        _require_few_enough(int(high - low) + 1)
        return list(range(int(low), int(high) + 1))
    if low == high:
        return [int(low) if whole else low]
    if values.log:
        return _Rounded(stats.loguniform(low, high)) if whole else stats.loguniform(low, high)
    return stats.randint(int(low), int(high) + 1) if whole else stats.uniform(low, high - low)


@dataclass(frozen=True)
class _OneOf:
    values: list[Any]

    def rvs(self, random_state: np.random.RandomState) -> Any:
        return self.values[random_state.randint(len(self.values))]


@dataclass(frozen=True)
class _Rounded:
    distribution: Any

    def rvs(self, random_state: np.random.RandomState) -> int:
        return round(self.distribution.rvs(random_state=random_state))


def _is_whole_count(value: Any) -> bool:
    return isinstance(value, float) and value > 1 and value.is_integer()  # 1.0 is a share: all


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _require_few_enough(candidates: int) -> None:
    if candidates > MAX_CANDIDATES:
        raise InputError(
            f"that makes {candidates:,} candidates, and the limit is {MAX_CANDIDATES:,}. "
            "Give fewer values, or `n_iter` to draw some of them."
        )


def _validate(family: Family, params: Params, problem: Problem) -> None:
    degree, components = params.get("degree", 1), params.get("components")
    if type(degree) is not int or not 1 <= degree <= MAX_DEGREE:
        raise InputError(f"give a whole number from 1 to {MAX_DEGREE}, not {degree!r}.", "degree")
    if components is not None and (type(components) is not int or components < 1):
        raise InputError(f"give a whole number from 1 up, not {components!r}.", "components")
    if not set(str(parts := params.get("calendar") or "none").split("+")) <= {*CALENDAR, "none"}:
        raise InputError(f"give none, or some of {'+'.join(CALENDAR)}, not {parts!r}.", "calendar")
    if type(words := params.get("label_words", True)) is not bool:
        raise InputError(f"give true or false, not {words!r}.", "label_words")
    if params.get("carry_over") and not problem.timeline:
        raise InputError("this needs split.time, with it and any series as features.", "carry_over")
    transform = params.get("target_transform")
    if transform not in (None, "log", "log1p"):
        raise InputError(f"give log, log1p or null, not {transform!r}.", "target_transform")
    if transform and problem.lowest <= (floor := -int(transform == "log1p")):
        raise InputError(
            f"{transform} needs a target above {floor}, and the lowest is {problem.lowest:g}.",
            "target_transform",
        )
    if (trees := family.count_trees(params)) > MAX_TREES:
        raise InputError(
            f"that is {trees:,} trees in one fit, and the limit is {MAX_TREES:,}. Give fewer."
        )
    try:
        family.validate(params, problem)
    except (ValueError, TypeError) as error:
        raise InputError(str(error)) from None
    if family.preparation(params).degree > 1:
        columns = problem.width(family.preparation(params).encoding)
        terms = count_terms(min(columns, components or columns), degree)
        if terms > MAX_TERMS or terms * problem.all_rows > MAX_EXPANDED_CELLS:
            raise InputError(
                f"degree {degree} turns {columns:,} columns into {terms:,} terms. The limit is "
                f"{min(MAX_TERMS, MAX_EXPANDED_CELLS // problem.all_rows):,} for these rows. "
                "Lower it, use fewer features, or set `components`.",
                "degree",
            )
