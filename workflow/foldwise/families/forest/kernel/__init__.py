"""Exact regression forests for many candidates at once. Only `recording` stores trees."""

from foldwise.families.forest.kernel.parameters import covers
from foldwise.families.forest.kernel.sweeping import sweep

__all__ = ["covers", "sweep"]
