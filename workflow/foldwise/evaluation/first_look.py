"""The audit and a first look at the data, from the training rows."""

import re
from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from foldwise.audit.breaks import find_breaks
from foldwise.audit.checks import audit
from foldwise.audit.dropped import questioned
from foldwise.audit.places import DEGREES, coordinates
from foldwise.audit.weights import find_count_under_exposure, find_weights
from foldwise.audit.wild import find_wild_values
from foldwise.config.metrics import METRICS
from foldwise.config.settings import Study
from foldwise.evaluation.advice import advised
from foldwise.evaluation.bins import binned
from foldwise.evaluation.showing import PLOTTED_ROWS, shown_rows, strongest, value_and_label
from foldwise.evaluation.stakes import weighed
from foldwise.features.definitions import as_labels
from foldwise.features.planning import plan_recipe
from foldwise.features.recipe import Recipe
from foldwise.features.target import bounds_of
from foldwise.reading.findings import Finding
from foldwise.splitting.split import Split
from foldwise.store.outputs import columns_of
from foldwise.store.tables import as_table
from foldwise.wording import joined

MAIN_FEATURES = 6
MAPPED_ROWS = 20_000
MANY_LEVELS = 100


def first_look(study: Study, split: Split) -> dict[str, pd.DataFrame]:
    train = split.train.sort_index()
    recipes = [plan_recipe(settings, split) for settings in study.features_in_use]
    values = {name: one for recipe in recipes for name, one in _as_seen(recipe, train).items()}
    features, target = pd.DataFrame(values, copy=False), train[split.roles.target]
    roles = split.roles
    spoken_for = [*features.columns, roles.target, roles.weight, *roles.other_targets]
    unused = train.columns.drop(spoken_for, errors="ignore")
    grouped = bool(roles.group or roles.series or roles.near)
    audited = audit(features, target, others=train[unused], grouped=grouped, timed=bool(roles.time))
    audited = [one for one in audited if (one.kind, one.column) != ("leak", roles.series)]
    findings = [
        *weighed(audited, study, split, recipes[0]),
        *(
            find_count_under_exposure(roles.weight, target)
            if roles.weight
            else find_weights(features, target)
        ),
        *_wild_values(recipes, split),
        *(_two_values(target) if METRICS[study.metric].centre == "mean" else []),
        *_beyond_the_bounds(study, split),
        *(_as_handled(finding, features, train, target) for finding in split.findings),
        *_encodings(recipes),
        *(find_breaks(train, roles.time, roles.series) if roles.time else []),
        *_left_out([name for name in unused if name not in roles.identifiers], recipes, split),
    ]
    findings = [advised(one, study, split) for one in _gaps_once(findings, audited) if one.message]
    return {
        "audit": as_table("audit", list(map(asdict, findings))),
        "target_distribution": as_table("target_distribution", binned(target.to_numpy(float))),
        "relations": as_table("relations", _relations(shown_rows(features, PLOTTED_ROWS), target)),
        "map": as_table("map", _map(shown_rows(train, MAPPED_ROWS), roles.target)),
    }


def _gaps_once(findings: list[Finding], audited: list[Finding]) -> list[Finding]:
    """The reader counts a marker such as NA in all rows. It joins the training rows' count."""
    gaps = {one.column: one for one in audited if one.kind == "missing"}
    rest = []
    for finding in findings:
        marker = re.fullmatch(r"(In .* is read as a gap) \(.*\)\.", finding.message, re.S)
        if marker and (first := gaps.get(finding.column)):
            gaps[finding.column] = replace(first, message=f"{first.message} {marker[1]}.")
        else:
            rest.append(finding)
    return [gaps[one.column] if one.kind == "missing" and one in audited else one for one in rest]


def _as_seen(recipe: Recipe, train: pd.DataFrame) -> dict[str, pd.Series]:
    values = recipe.values(train)
    categories = [
        feature.name for feature in recipe.features if feature.kind in ("category", "text")
    ]
    return values | {name: as_labels(values[name]) for name in categories}


def _wild_values(recipes: list[Recipe], split: Split) -> list[Finding]:
    """In the test rows too, where one would explain a test error far above the expected one."""
    rows = pd.concat([split.train, split.test]).sort_index()
    values = {name: one for recipe in recipes for name, one in _as_seen(recipe, rows).items()}
    with np.errstate(all="ignore"):
        return list(find_wild_values(pd.DataFrame(values, copy=False), rows[split.roles.target]))


def _beyond_the_bounds(study: Study, split: Split) -> list[Finding]:
    least, most = bounds_of(split.train_target, study.given_bounds)
    if not (rows := int(((split.test_target < least) | (split.test_target > most)).sum())):
        return []
    kept = "between 0 and 1" if most == 1 else "at 0 or above"
    message = (
        f"'{split.roles.target}' is {kept} in every training row, so predictions and intervals "
        f"keep to that, yet it is not in {rows:,} of the test rows."
    )
    advice = [("If it can go further", {"bounds": [None, None]})]
    return [Finding("bounds", split.roles.target, rows, message, True, advice)]


def _two_values(target: pd.Series) -> list[Finding]:
    low, high = target.min(), target.max()
    if not target.isin([low, high]).all():
        return []
    what = "a prediction" if (low, high) == (0, 1) else "a prediction's place between them"
    message = (
        f"'{target.name}' is only {low:g} or {high:g}, so {what} is the probability of {high:g}."
    )
    return [Finding("target", str(target.name), len(target), message)]


def _as_handled(
    finding: Finding, features: pd.DataFrame, train: pd.DataFrame, target: pd.Series
) -> Finding:
    """A column that the user made a feature is not an identifier after all."""
    if finding.kind != "identifier":
        return finding
    if finding.column in features:
        return replace(finding, message="")
    return questioned(finding, train[finding.column], target)


def _encodings(recipes: list[Recipe]) -> list[Finding]:
    findings = []
    for feature in {one.name: one for recipe in recipes for one in recipe.features}.values():
        if feature.kind == "date":
            how = "is a date. Models see its trend, month, weekday and hour."
        elif feature.words:
            how = (
                "is text. Models see what its words say of the target, cross-fitted inside each "
                "fold."
            )
        elif (levels := len(feature.labels) - 1) > MANY_LEVELS:
            how = (
                f"has {levels:,} different values, too many for a column each. Models see the "
                "target's mean for each value, cross-fitted inside each fold."
            )
        else:
            continue
        findings.append(Finding("encoding", feature.name, 0, f"'{feature.name}' {how}"))
    return findings


def _left_out(unused: list[str], recipes: list[Recipe], split: Split) -> list[Finding]:
    roles, sources = split.roles, {name for recipe in recipes for name in recipe.sources}
    if not (
        names := [
            name for name in unused if name not in (*sources, roles.group, roles.time, roles.series)
        ]
    ):
        return []
    return [Finding("unused", "", 0, f"As the config asks, no model uses {joined(names, 12)}.")]


def _relations(features: pd.DataFrame, target: pd.Series) -> pd.DataFrame:
    shown = {"target": target.loc[features.index]}
    return pd.concat(
        pd.DataFrame({"column": name, "strength": share} | value_and_label(features[name]) | shown)
        for name, share in strongest(features, target, MAIN_FEATURES).items()
    )


def _map(train: pd.DataFrame, target: str) -> pd.DataFrame | None:
    if not (names := coordinates(train.items(), DEGREES)):
        return None
    return train[[*names, target]].set_axis(columns_of("map"), axis=1).dropna()
