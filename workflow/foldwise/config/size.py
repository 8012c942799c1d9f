"""Refuse a config that a few YAML aliases make endless, before anything walks through it."""

from collections.abc import Mapping
from typing import Any

from foldwise.errors import InputError

MAX_VALUES = 1_000_000
MAX_DEPTH = 20


def require_small(config: Any) -> None:
    level, values = [config], 0
    for _ in range(MAX_DEPTH):
        nested = [
            one.values() if isinstance(one, Mapping) else one
            for one in level
            if isinstance(one, Mapping | list | tuple)
        ]
        if (values := values + sum(map(len, nested))) > MAX_VALUES:
            raise InputError(
                f"with its aliases written out, the config has over {MAX_VALUES:,} values. "
                "Give fewer."
            )
        if not (level := [value for one in nested for value in one]):
            return
    raise InputError(f"the config is nested over {MAX_DEPTH} deep, or an alias in it holds itself.")
