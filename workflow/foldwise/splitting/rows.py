"""Choose the rows that a study is about, and check its target."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.config.expression import Expression
from foldwise.config.matching import match_column
from foldwise.config.metrics import METRICS
from foldwise.config.settings import Study
from foldwise.errors import InputError, under_key
from foldwise.reading.dates import SERIAL_DAYS, from_numbers
from foldwise.reading.findings import Finding
from foldwise.reading.schema import Field, Schema
from foldwise.splitting.split import Roles
from foldwise.wording import counted


def studied_rows(
    frame: pd.DataFrame, roles: Roles, where: str | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """The rows that pass `where` and have a target, and a time if the split needs one.

    Rows of weight 0 are set aside too.
    """
    _require_numbers(frame[roles.target])
    conditions = [("missing_target", roles.target, frame[roles.target].notna(), "have no target")]
    if where:
        conditions.insert(0, ("where", "", passing(frame, where), f"do not pass `{where}`"))
    if roles.time:
        conditions.append(("missing", roles.time, frame[roles.time].notna(), "have no time"))
    if roles.weight:
        studied = np.all([passes for _, _, passes, _ in conditions], axis=0)
        _require_weights(frame[roles.weight][studied])
        conditions.append(("weight", roles.weight, frame[roles.weight] != 0, "have a weight of 0"))
    kept = pd.Series(True, index=frame.index)
    findings = []
    for kind, column, passes, reason in conditions:
        if lost := int((kept & ~passes).sum()):
            message = f"Rows that {reason} were set aside: {lost:,} of {len(frame):,}."
            findings.append(Finding(kind, column, lost, message))
        kept &= passes
    if not kept.any():
        raise InputError(
            " ".join(["no row is left.", *(finding.message for finding in findings)]),
            "where" if where else "target",
        )
    return (frame if kept.all() else frame[kept]), findings


def with_dates(
    frame: pd.DataFrame, schema: Schema, time: str | None, study: Study
) -> tuple[pd.DataFrame, Schema, list[Finding]]:
    """As a time, 202101 follows 202012. It stays a number where the config treats it as one."""
    formulas = (text for features in study.features_in_use for text in features.derive.values())
    as_number = [*study.data.types, *(name for one in formulas for name in Expression(one).columns)]
    if not time or frame[time].dtype.kind == "M" or match_column(time, as_number):
        return frame, schema, []
    if (
        frame[time].min() <= SERIAL_DAYS[1]
        or np.isnat(dates := from_numbers(frame[time].to_numpy(float))).any()
    ):
        return frame, schema, []
    fields = tuple(Field(time, "date") if one.name == time else one for one in schema.fields)
    message = (
        f"'{time}' is read as dates: {frame[time].iloc[0]:.0f} is "
        f"{dates[0].astype('datetime64[D]')}."
    )
    return (
        frame.assign(**{time: dates}),
        replace(schema, fields=fields),
        [Finding("typed", time, len(frame), message)],
    )


def passing(frame: pd.DataFrame, where: str) -> pd.Series:
    with under_key("where"):
        return Expression(f"not not ({where})").evaluate(frame) == 1


def _require_numbers(target: pd.Series) -> None:
    if target.dtype.kind in "if" or not target.count():
        return
    values = target.dropna().astype(str)
    words = values[pd.to_numeric(values, errors="coerce").isna()]
    raise InputError(
        f"'{target.name}' holds {'dates' if target.dtype.kind == 'M' else 'text'}, such as "
        f"'{(words if len(words) else values).iloc[0][:40]}', and a target must be a number. "
        "If that marks a missing value, list it under data.missing.",
        "target",
    )


def require_variation(target: pd.Series) -> None:
    if target.min() == target.max():
        raise InputError(
            f"'{target.name}' is constant ({target.min():g} in every training row), "
            "so there is nothing to predict.",
            "target",
        )


def _require_weights(weights: pd.Series) -> None:
    name = weights.name
    if weights.dtype.kind not in "if":
        raise InputError(f"'{name}' does not hold numbers, and a weight must be one.", "weight")
    faults = {"missing": weights.isna().sum(), "negative": (weights < 0).sum()}
    if found := [f"{fault} in {counted(rows, 'row')}" for fault, rows in faults.items() if rows]:
        raise InputError(
            f"'{name}' is {' and '.join(found)}. Correct the file, or leave those rows out with "
            f"where: '`{name}` > 0'.",
            "weight",
        )
    if len(weights) and not weights.any():
        raise InputError(
            f"'{name}' is 0 in all {counted(len(weights), 'row')}, so none would count. "
            "Name another column, or remove `weight`.",
            "weight",
        )


def require_scorable(target: pd.Series, study: Study) -> None:
    """In the test rows too, since they are scored."""
    name, metric, leave_out = target.name, METRICS[study.metric], "leave them out with `where`"
    if metric.refuses and (rows := metric.refuses(target).sum()):
        raise InputError(
            f"{study.metric} cannot score a target that is {metric.because}, as '{name}' is in "
            f"{counted(rows, 'row')}. Use mae or rmse, or {leave_out}.",
            "metric",
        )
    floor = 0 if study.target_transform == "log" else -1
    if study.target_transform and (rows := (target <= floor).sum()):
        way_out = "Use log1p" if target.min() > -1 else "Remove target_transform"
        raise InputError(
            f"{study.target_transform} needs a target above {floor}, but '{name}' is not in "
            f"{counted(rows, 'row')} (the lowest is {target.min():g}). {way_out}, or {leave_out}.",
            "target_transform",
        )
    if study.given_bounds and (rows := (~target.between(*study.given_bounds)).sum()):
        raise InputError(
            f"'{name}' lies outside them in {counted(rows, 'row')}: it runs from {target.min():g} "
            f"to {target.max():g}. Widen them, or {leave_out}.",
            "bounds",
        )
