"""The series' last known value."""

from typing import Any

from foldwise.families.bases.floor import Floor
from foldwise.features.lookback import Lookback
from foldwise.search.problem import Params


class Last(Floor):
    def estimator(self, params: Params, seed: int) -> Any:
        return Lookback()


FAMILY = Last
