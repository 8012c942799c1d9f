"""The user's own features: recoded and derived columns, each computed from one row alone."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from foldwise.config.expression import Expression, finite
from foldwise.config.matching import loosely


def as_labels(column: pd.Series) -> pd.Series:
    """Values as text. A number reads the same whether it came as 3 or as 3.0."""
    if column.dtype.kind == "O":
        return column
    spell = _spell_number if column.dtype.kind in "if" else _spell_date
    return column.map({value: spell(value) for value in column.dropna().unique()}).astype("str")


def _spell_number(value: Any) -> str:
    return str(int(value)) if value % 1 == 0 else f"{value:.15g}"


def _spell_date(value: Any) -> str:
    return str(value).removesuffix(" 00:00:00")


@dataclass(frozen=True)
class Recoding:
    column: str
    replacements: dict[str, str | None]
    gives_numbers: bool

    def apply(self, values: pd.Series) -> pd.Series:
        labels = as_labels(values)
        if values.dtype.kind == "M" and not any(self.replacements.values()):
            return values.mask(labels.isin(self.replacements))  # dates that stand for a gap
        new = {old: self.replacements.get(loosely(old), old) for old in labels.dropna().unique()}
        recoded = labels.map(new).astype("str")
        return finite(pd.to_numeric(recoded, errors="coerce")) if self.gives_numbers else recoded


@dataclass(frozen=True)
class Derivation:
    """`inputs` maps each name in the formula to a source column or to another derivation."""

    formula: str
    inputs: dict[str, "str | Derivation"]

    @property
    def sources(self) -> set[str]:
        return set().union(*map(sources_of, self.inputs.values()))

    def apply(self, frame: pd.DataFrame) -> pd.Series:
        operands = {name: values_of(origin, frame) for name, origin in self.inputs.items()}
        return Expression(self.formula).evaluate(operands, frame.index)


Origin = str | Derivation


def sources_of(origin: Origin) -> set[str]:
    return {origin} if isinstance(origin, str) else origin.sources


def values_of(origin: Origin, frame: pd.DataFrame) -> pd.Series:
    return frame[origin] if isinstance(origin, str) else origin.apply(frame)
