"""The user's own features: recoded and derived columns, each computed from one row alone."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from foldwise.study.columns import find_column, loosely, match_column
from foldwise.study.errors import InputError, concerning, suggest
from foldwise.study.expression import Expression, finite
from foldwise.study.settings import Features

# YAML has turned these bare words into booleans by the time that we see them.
YAML_WORDS = {"true": ("true", "yes", "on"), "false": ("false", "no", "off")}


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


def plan_recodings(features: Features, train: pd.DataFrame, target: str) -> list[Recoding]:
    recodings = []
    for name, mapping in features.recode.items():
        with concerning(f"recode.{name}"):
            column = find_column(name, train.columns)
            if column == target:
                raise InputError("the target cannot be recoded. Change it in the file.")
            recodings.append(_plan_recoding(train[column], mapping))
    return recodings


def _plan_recoding(values: pd.Series, mapping: dict[str, str | None]) -> Recoding:
    replacements: dict[str, str | None] = {}
    for old, new in mapping.items():
        if values.dtype.kind in "if":
            old = as_labels(pd.to_numeric(pd.Series([old]), errors="coerce")).fillna(old).iloc[0]
        replacements |= dict.fromkeys(YAML_WORDS.get(loosely(old), [loosely(old)]), new)
    recoded = Recoding(str(values.name), replacements, gives_numbers=False).apply(values).dropna()
    labels = as_labels(values).dropna().unique()
    if not any(loosely(label) in replacements for label in labels):
        old = next(iter(mapping), "")
        raise InputError(f"no training row has the value '{old}'. {suggest(old, labels)}")
    numbers = pd.to_numeric(recoded.drop_duplicates(), errors="coerce").notna().all()
    return Recoding(str(values.name), replacements, bool(numbers))


def plan_derivations(features: Features, columns: list[str]) -> dict[str, Derivation]:
    """A name means the definition above it, or else the source's column, or else one below."""
    formulas = {match_column(name, columns) or name: text for name, text in features.derive.items()}
    order = list(formulas)

    def derive(name: str, waiting: tuple[str, ...]) -> Derivation:
        if name in waiting:
            raise InputError(f"'{name}' is defined in terms of itself.")
        inputs: dict[str, Origin] = {}
        for typed in Expression(formulas[name]).columns:
            meant = find_column(typed, dict.fromkeys(columns + order))
            defined = meant in order[: order.index(name)] or meant not in columns
            inputs[typed] = derive(meant, (*waiting, name)) if defined else meant
        return Derivation(formulas[name], inputs)

    derivations = {}
    for name in sorted(formulas):
        with concerning(f"derive.{name}"):
            derivations[name] = derive(name, ())
    return derivations
