"""The values that a model's parameter may take: a scalar, a list, a grid or a range."""

import re
from typing import Any, Self

from pydantic import Field, model_validator

from foldwise.config.section import Section
from foldwise.errors import InputError

MAX_CANDIDATES = 10_000
_WORDS = {"none": None, "null": None, "true": True, "false": False}


class Range(Section):
    """Both ends included. With `steps` it is a grid."""

    start: float = Field(alias="from")
    stop: float = Field(alias="to")
    steps: int | None = Field(None, ge=1, le=MAX_CANDIDATES)
    log: bool = False

    @model_validator(mode="after")
    def _usable_ends(self) -> Self:
        if self.start > self.stop and self.steps is None:
            raise InputError("`from` must not be above `to`.")
        if self.log and min(self.start, self.stop) <= 0:
            raise InputError("with `log: true`, both ends must be above 0.")
        return self


def typed(value: Any) -> Any:
    """Undo the quoting of numbers: YAML's `1e-3` and all of `--config` arrive as text."""
    if isinstance(value, list | tuple):
        return [typed(item) for item in value]
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[-+]?\d+", value):
        return int(value)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", value):
        return float(value)
    return _WORDS.get(value.casefold(), value)


def as_values(given: Any) -> list[Any] | Range:
    if isinstance(given, dict):
        return Range.model_validate(given)
    values = typed(given if isinstance(given, list | tuple) else [given])
    if not values:
        raise InputError("the list is empty. Give at least one value.")
    return values
