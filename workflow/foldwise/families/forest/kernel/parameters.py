"""From scikit-learn's forest parameters to the whole numbers that the kernel reads."""

from collections.abc import Callable
from math import ceil, isqrt
from numbers import Integral, Real
from typing import Any, NamedTuple

LARGEST = 2**31 - 1
# A node's weight shares 64 bits with its target sum, so a larger bootstrap would cost precision.
MOST_DRAWS = 2**24


class Limits(NamedTuple):
    """What sets one candidate's trees apart from another's, on the same bootstrap samples."""

    features: int
    leaf: int
    split: int
    depth: int
    trees: int


class Sampling(NamedTuple):
    """Candidates with the same sampling can grow together. No draws means no bootstrap."""

    seed: int
    draws: int


def _count(value: Any, least: int, most: float = LARGEST) -> bool:
    return isinstance(value, Integral) and least <= int(value) <= most


def _fraction(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, Integral) and 0 < float(value) <= 1


_HONOURED: dict[str, Callable[[Any], bool]] = {
    "n_estimators": lambda v: _count(v, 1),
    "max_features": lambda v: v in (None, "sqrt", "log2") or _count(v, 1) or _fraction(v),
    "min_samples_leaf": lambda v: _count(v, 1) or (_fraction(v) and v < 1),
    "min_samples_split": lambda v: _count(v, 2) or _fraction(v),
    "max_depth": lambda v: v is None or _count(v, 1),
    "bootstrap": lambda v: isinstance(v, bool),
    "max_samples": lambda v: v is None or _count(v, 1, MOST_DRAWS) or _fraction(v),
    "random_state": lambda v: v is None or _count(v, 0, 2**32 - 1),
    "criterion": lambda v: v == "squared_error",
    "max_leaf_nodes": lambda v: v is None,
    "min_impurity_decrease": lambda v: v == 0,
    "min_weight_fraction_leaf": lambda v: v == 0,
    "ccp_alpha": lambda v: v == 0,
}


def covers(params: dict[str, Any]) -> bool:
    """Whether `sweep` honours all of these `RandomForestRegressor` parameters and values."""
    if not all(name in _HONOURED and _HONOURED[name](value) for name, value in params.items()):
        return False
    return params.get("bootstrap", True) or params.get("max_samples") is None


def limits_of(params: dict[str, Any], rows: int, columns: int) -> Limits:
    leaf = _row_count(params.get("min_samples_leaf", 1), rows)
    return Limits(
        features=_feature_count(params.get("max_features"), columns),
        leaf=leaf,
        split=max(_row_count(params.get("min_samples_split", 2), rows), 2 * leaf),
        depth=int(params.get("max_depth") or LARGEST),
        trees=int(params.get("n_estimators", 100)),
    )


def sampling_of(params: dict[str, Any], rows: int, seed: int) -> Sampling:
    if params.get("random_state") is not None:
        seed = params["random_state"]
    size = params.get("max_samples") or rows
    draws = size if isinstance(size, Integral) else max(int(size * rows), 1)
    return Sampling(int(seed), int(draws) if params.get("bootstrap", True) else 0)


def _row_count(value: Any, rows: int) -> int:
    return int(value) if isinstance(value, Integral) else ceil(value * rows)


def _feature_count(value: Any, columns: int) -> int:
    named = {None: columns, "sqrt": isqrt(columns), "log2": columns.bit_length() - 1}
    count = named.get(value, value)
    if not isinstance(count, Integral):
        count = count * columns
    return min(max(int(count), 1), columns)
