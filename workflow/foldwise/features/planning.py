"""From a model's feature settings and the training rows to its recipe."""

from dataclasses import replace

import pandas as pd

from foldwise.config.expression import Expression
from foldwise.config.matching import find_column, loosely, match_column
from foldwise.config.settings import Features
from foldwise.errors import InputError, suggest, under_key
from foldwise.features.definitions import Derivation, Origin, Recoding, as_labels, sources_of
from foldwise.features.recipe import Recipe
from foldwise.features.slots import Feature
from foldwise.splitting.split import Roles, Split

# YAML has turned these bare words into booleans by the time that we see them.
YAML_WORDS = {"true": ("true", "yes", "on"), "false": ("false", "no", "off")}


def plan_recipe(settings: Features, split: Split, looks_back: bool = False) -> Recipe:
    """One that `looks_back` reads the time and the series, even if they are no features."""
    train, roles = split.train, split.roles
    with under_key("features"):
        derivations = _plan_derivations(settings, list(train.columns))
        available: dict[str, Origin] = {name: name for name in train.columns} | derivations
        for name, derivation in derivations.items():
            for target in {roles.target, *roles.other_targets} & {name, *derivation.sources}:
                raise InputError(
                    f"it is derived from the target '{target}', or replaces it. "
                    "A new row has no target to derive it from.",
                    f"derive.{name}",
                )
        origins = {name: available[name] for name in _chosen(settings, available, roles)}
        needed = set().union(*map(sources_of, origins.values()))
        needed |= {*filter(None, [roles.time, roles.series] * looks_back)}
        sources = [name for name in train.columns if name in needed]
        recodings = _plan_recodings(settings, train, roles.target)
        recipe = Recipe(
            schema=split.schema.select(sources).learn_labels(train[sources]),
            sources=sources,
            recodings=[recoding for recoding in recodings if recoding.column in needed],
            origins=origins,
            time=roles.time,
        )
        categorical = {find_column(name, available, "categorical") for name in settings.categorical}
        categorical |= {roles.series} if roles.series else set()
        texts = {name for name in roles.texts if origins.get(name) == name} - categorical
        texts -= {recoding.column for recoding in recodings if recoding.gives_numbers}
        texts |= {find_column(name, available, "text") for name in settings.text}
        values = recipe.values(train).items()
    features = (
        Feature.of_text(name, column)
        if name in texts
        else Feature.of(name, column, name in categorical)
        for name, column in values
    )
    return replace(recipe, features=tuple(features))


def floor_recipe(split: Split, in_time: bool) -> Recipe:
    """No column, or the series' code and then the time."""
    roles, train = split.roles, split.train
    if not in_time or not roles.time:
        return Recipe(split.schema.select([]), [], [], {})
    series: Origin = roles.series or Derivation("0", {})
    origins = {roles.series or "(series)": series, roles.time: roles.time}
    sources = [name for name in train.columns if name in origins]
    schema = split.schema.select(sources).learn_labels(train[sources])
    recipe = Recipe(schema, sources, [], origins, time=roles.time)
    values = recipe.values(train).items()
    features = (Feature.of(name, column, name != roles.time) for name, column in values)
    return replace(recipe, features=tuple(features))


def _chosen(settings: Features, available: dict[str, Origin], roles: Roles) -> list[str]:
    excluded = {find_column(name, available, "drop") for name in settings.drop}
    reserved = {roles.target: "the target", roles.group: "split.group", roles.weight: "the weight"}
    reserved |= dict.fromkeys(roles.other_targets, "another target")
    wanted = set()
    if settings.use is None:
        wanted = set(available) - set(reserved) - excluded
        identifiers = {name for name in roles.identifiers if available[name] == name}
        wanted -= identifiers if len(wanted) > 1 else set()
    texts = settings.text if settings.use is None else []
    for key, names in {"use": settings.use or [], "keep": settings.keep, "text": texts}.items():
        wanted |= {find_column(name, available, key) for name in names} - excluded
        for name in wanted.intersection(reserved):
            raise InputError(f"'{name}' is {reserved[name]}, so it cannot be a feature.", key)
    if not wanted:
        left_out = f" Left out as identifiers: {', '.join(roles.identifiers)}."
        raise InputError(
            f"no column is left to predict from.{left_out if roles.identifiers else ''} "
            "Name the features in features.use."
        )
    return [name for name in available if name in wanted]


def _plan_recodings(features: Features, train: pd.DataFrame, target: str) -> list[Recoding]:
    recodings = []
    for name, mapping in features.recode.items():
        with under_key(f"recode.{name}"):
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


def _plan_derivations(features: Features, columns: list[str]) -> dict[str, Derivation]:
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
        with under_key(f"derive.{name}"):
            derivations[name] = derive(name, ())
    return derivations
