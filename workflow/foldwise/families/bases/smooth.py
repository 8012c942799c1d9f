"""Models of a smooth surface."""

from scipy.stats import skew

from foldwise.features.encoder import Encoding
from foldwise.search.family import Family
from foldwise.search.problem import Params, Problem

SKEWED = 1.0


class Smooth(Family):
    encoding = Encoding(max_indicators=12)
    memorises = False
    both_scales_under_rows: float = 1000

    def is_textbook(self, params: Params) -> bool:
        return False

    def is_fast(self, params: Params) -> bool:
        return True

    def default_scales(self, problem: Problem) -> list[Params]:
        """A skewed target may be smoother on a log scale. Trying both costs twice the time."""
        if problem.scale.transform or problem.lowest <= 0:
            return [{}]
        logged: Params = {"target_transform": "log"}
        skewed = skew(problem.target) > SKEWED
        if problem.metric.emphasis or (skewed and problem.metric.centre == "median"):
            return [logged]
        return [{}, logged] if skewed and problem.rows < self.both_scales_under_rows else [{}]
