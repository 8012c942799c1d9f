"""Models made of trees."""

from dataclasses import replace

from scipy.stats import skew

from foldwise.features.encoder import Encoding
from foldwise.features.slots import worded_categories
from foldwise.features.target import TargetScale
from foldwise.search.family import Family
from foldwise.search.problem import Params, Problem

IN_TARGET_UNITS = {"ccp_alpha", "min_impurity_decrease", "criterion", "objective", "min_split_gain"}
SKEWED = 1.0


class Trees(Family):
    encoding = Encoding(max_indicators=12, calendar_as_numbers=True)
    for_trees = True

    def target_scale(self, problem: Problem) -> TargetScale:
        """A tree takes a variance below 1e-16 for none, and loses it under a large mean."""
        level, spread = problem.learned_target.mean(), problem.learned_target.std()
        if spread > 1e-4 * max(1, abs(level)) or self.settings.params.keys() & IN_TARGET_UNITS:
            return problem.scale
        return replace(problem.scale, offset=float(level), unit=float(spread))

    def default_scales(self, problem: Problem) -> list[Params]:
        """Trees may lean on a name's words so much that they miss what the other columns say."""
        scales = super().default_scales(problem)
        plain = [scale | {"label_words": False} for scale in scales]
        return plain + scales if worded_categories(problem.slots) else scales

    def with_log_scale(self, problem: Problem) -> list[Params]:
        """Trees find the same shape on either scale, so one of the two will do."""
        relative = problem.metric.emphasis or skew(problem.target) > SKEWED
        return [{"target_transform": "log"} if relative else {}]
