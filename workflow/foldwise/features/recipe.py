"""Which features a model has, and how raw rows become them. It learns nothing from the target."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise.data.schema import Schema, conform
from foldwise.data.split import Roles, Split
from foldwise.features.definitions import (
    Origin,
    Recoding,
    plan_derivations,
    plan_recodings,
    sources_of,
    values_of,
)
from foldwise.features.layout import Feature, Slot
from foldwise.study.columns import find_column
from foldwise.study.errors import InputError, concerning
from foldwise.study.settings import Features


@dataclass(frozen=True, repr=False)
class Recipe:
    """Called on a DataFrame of raw columns, it gives the matrix that `slots` describes."""

    schema: Schema
    sources: list[str]
    recodings: list[Recoding]
    origins: dict[str, Origin]
    features: tuple[Feature, ...] = ()

    def __repr__(self) -> str:
        return f"Recipe({len(self.origins)} features)"

    def __call__(self, raw: pd.DataFrame) -> np.ndarray:
        return self.matrix(conform(raw, self.schema))

    @property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(slot for feature in self.features for slot in feature.slots)

    def values(self, typed: pd.DataFrame) -> dict[str, pd.Series]:
        """Each feature's values, recoded and derived."""
        typed = typed.copy(deep=False)
        for recoding in self.recodings:
            typed[recoding.column] = recoding.apply(typed[recoding.column])
        values = {}
        for name, origin in self.origins.items():
            with concerning(f"derive.{name}"):
                values[name] = values_of(origin, typed)
        return values

    def matrix(self, typed: pd.DataFrame) -> np.ndarray:
        values = self.values(typed)
        columns = [part for one in self.features for part in one.columns(values[one.name])]
        return np.array(columns, dtype=float).reshape(len(columns), len(typed)).T


def plan_recipe(settings: Features, split: Split) -> Recipe:
    train, roles = split.train, split.roles
    with concerning("features"):
        derivations = plan_derivations(settings, list(train.columns))
        available: dict[str, Origin] = {name: name for name in train.columns} | derivations
        for name, derivation in derivations.items():
            if roles.target in (name, *derivation.sources):
                raise InputError(
                    f"it is derived from the target '{roles.target}', or replaces it. "
                    "A new row has no target to derive it from.",
                    f"derive.{name}",
                )
        origins = {name: available[name] for name in _chosen(settings, available, roles)}
        needed = set().union(*map(sources_of, origins.values()))
        sources = [name for name in train.columns if name in needed]
        recodings = plan_recodings(settings, train, roles.target)
        recipe = Recipe(
            schema=split.schema.select(sources).learn_labels(train[sources]),
            sources=sources,
            recodings=[recoding for recoding in recodings if recoding.column in needed],
            origins=origins,
        )
        categorical = {find_column(name, available, "categorical") for name in settings.categorical}
        values = recipe.values(train).items()
    features = (Feature.of(name, column, name in categorical) for name, column in values)
    return replace(recipe, features=tuple(features))


def _chosen(settings: Features, available: dict[str, Origin], roles: Roles) -> list[str]:
    excluded = {find_column(name, available, "drop") for name in settings.drop}
    reserved = {roles.target: "the target", roles.group: "split.group"}
    if settings.use is None:
        wanted = set(available) - set(reserved) - excluded
        identifiers = {name for name in roles.identifiers if available[name] == name}
        wanted -= identifiers if len(wanted) > 1 else set()
    else:
        wanted = {find_column(name, available, "use") for name in settings.use} - excluded
        for name in wanted.intersection(reserved):
            raise InputError(f"'{name}' is {reserved[name]}, so it cannot be a feature.", "use")
    if not wanted:
        left_out = f" Left out as identifiers: {', '.join(roles.identifiers)}."
        raise InputError(
            f"no column is left to predict from.{left_out if roles.identifiers else ''} "
            "Name the features in features.use."
        )
    return [name for name in available if name in wanted]
