"""Choose the rows that a study is about, and check its target."""

import pandas as pd

from foldwise.config.expression import Expression
from foldwise.errors import InputError, under_key
from foldwise.reading.findings import Finding
from foldwise.splitting.split import Roles


def studied_rows(
    frame: pd.DataFrame, roles: Roles, where: str | None
) -> tuple[pd.DataFrame, list[Finding]]:
    """The rows that pass `where` and have a target, and a time if the split needs one."""
    _require_numbers(frame[roles.target])
    conditions = [("missing_target", roles.target, frame[roles.target].notna(), "have no target")]
    if where:
        conditions.insert(0, ("where", "", _passes(frame, where), f"do not pass `{where}`"))
    if roles.time:
        conditions.append(("missing", roles.time, frame[roles.time].notna(), "have no time"))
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


def _passes(frame: pd.DataFrame, where: str) -> pd.Series:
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
