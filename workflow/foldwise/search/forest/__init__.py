"""Exact regression forests for many candidates at once: predictions only, no stored trees."""

from foldwise.search.forest.parameters import covers
from foldwise.search.forest.sweeping import sweep

__all__ = ["covers", "sweep"]
