"""The series' value one season before."""

from typing import Any

from foldwise.families.bases.floor import Floor
from foldwise.features.clock import periods_to_try
from foldwise.features.lookback import Lookback
from foldwise.search.family import own_params
from foldwise.search.problem import Params, Problem


class Season(Floor):
    def estimator(self, params: Params, seed: int) -> Any:
        return Lookback(**own_params(params))

    def validate(self, params: Params, problem: Problem) -> None:
        if type(period := params.get("period", 1)) is not int or period < 1:
            raise ValueError(f"period must be a whole number of times from 1 up, not {period!r}.")

    def default_search(self, problem: Problem) -> list[Params]:
        dated = problem.is_date(1)
        return [{"period": one} for one in periods_to_try(problem.matrix[:, 1], dated) or [1]]


FAMILY = Season
