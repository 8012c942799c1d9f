"""Models that use no feature, and that any other must beat."""

from typing import Any

from foldwise.features.preparation import Preparation, Steps
from foldwise.features.target import TargetScale
from foldwise.search.family import Family
from foldwise.search.problem import Params, Problem


class _Nothing(Preparation):
    def steps(self, *_: Any, **__: Any) -> Steps:
        return []


class Floor(Family):
    def default_scales(self, problem: Problem) -> list[Params]:
        return [{}]

    def is_textbook(self, params: Params) -> bool:
        return True

    def in_time(self, problem: Problem) -> Params:
        return {}

    def preparation(self, params: Params) -> Preparation:
        return _Nothing(self.encoding)

    def target_scale(self, problem: Problem) -> TargetScale:
        return TargetScale()  # errors are in the target's own units
