"""The private names of scikit-learn that the search relies on. It has no public ones for these."""

from numbers import Integral
from typing import Any


def check_parameters(estimator: Any) -> None:
    """Raise ValueError for a value that `fit` would refuse, if the estimator says what it takes."""
    if hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()


def takes_whole_numbers(estimator: Any, name: str) -> bool | None:
    """None if the estimator does not say."""
    if accepted := getattr(estimator, "_parameter_constraints", {}).get(name):
        return any(getattr(option, "type", option) is Integral for option in accepted)
    return None
