"""Gradient-boosted trees, by LightGBM.

The number of rounds is searched like any other parameter, on the folds. Nothing stops early, so
no fit ever sees the rows that it is scored on.
"""

from foldwise.config.settings import Model
from foldwise.families.boosting.mixed import MixedBoosting
from foldwise.families.boosting.plain import PlainBoosting
from foldwise.search.family import Family


def family_for(settings: Model, metric: str) -> Family:
    plain = settings.params and "styles" not in settings.params
    return (PlainBoosting if plain else MixedBoosting)(settings, metric)


FAMILY = family_for
