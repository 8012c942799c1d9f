"""The units of a split: a number for each row, shared by the rows that must stay on one side."""

import numpy as np
import pandas as pd

from foldwise.config.splitting import SplitSettings
from foldwise.errors import InputError
from foldwise.reading.findings import Finding
from foldwise.splitting.copies import copies_by_chance, copy_sets, count_copies
from foldwise.splitting.near_copies import find_near_copies
from foldwise.splitting.places import areas_of, points_of, sites_of
from foldwise.splitting.split import Roles
from foldwise.wording import joined

Units = tuple[np.ndarray, list[Finding]]


def units_of(frame: pd.DataFrame, roles: Roles, settings: SplitSettings) -> Units:
    units, findings = _copies(frame.drop(columns=roles.not_compared), roles, settings)
    if roles.near:
        units, found = _places(frame[roles.near], settings.seed)
        findings += found
    if roles.group:
        units = pd.factorize(frame[roles.group], use_na_sentinel=False)[0]
        if unknown := int(frame[roles.group].isna().sum()):
            message = f"The {unknown:,} rows with no '{roles.group}' are kept as one group."
            findings.append(Finding("missing", roles.group, unknown, message))
    if roles.time:
        times = pd.factorize(frame[roles.time], sort=True)[0]
        units = _periods(times, units, roles) if roles.group else times
    return units, findings


def _copies(frame: pd.DataFrame, roles: Roles, settings: SplitSettings) -> Units:
    sets, findings = copy_sets(frame), []
    units, structured = np.arange(len(frame)), roles.group or roles.time or roles.near
    if copies := count_copies(sets):
        if structured:
            together, reason = True, "they share a group, place or time"
        elif settings.duplicates != "auto":
            together, reason = settings.duplicates == "together", "split.duplicates says so"
        else:
            together = 2 * copies_by_chance(frame, settings.seed) < copies
            reason = (
                f"chance would give {'far fewer' if together else 'as many'} (split.duplicates)"
            )
        handling = "stay on one side of every split" if together else "are treated as independent"
        message = f"Exact copies of an earlier row: {copies:,}. They {handling}, since {reason}."
        findings.append(Finding("duplicates", "", copies, message))
        units = sets if together else units
    if structured or settings.duplicates == "independent":
        return units, findings
    originals, original_of = np.unique(sets, return_inverse=True)
    distinct = frame.take(originals) if copies else frame
    near = find_near_copies(distinct, roles.target, settings.seed)
    if near.sets is not None:
        units = near.sets[original_of]
        message = (
            f"Near-copies of another row: {near.count:,}. They are far closer to it than to any "
            "other, and stay with it on one side of every split."
        )
        advice = [("If they are independent", {"split.duplicates": "independent"})]
        findings.append(Finding("duplicates", "", near.count, message, near.doubtful, advice))
    elif near.count:
        message = "A few rows are nearly the same as another, too few to change a score."
        findings.append(Finding("duplicates", "", near.count, message))
    return units, findings


def _places(columns: pd.DataFrame, seed: int) -> Units:
    points = points_of(columns)
    if (units := sites_of(points)) is not None:
        found = f"The rows come in {units.max() + 1:,} tight clusters"
    else:
        units = areas_of(points, seed)
        found = f"The rows form no tight clusters, and were divided into {units.max() + 1} areas"
    names = list(columns.columns)
    message = f"{found} by {joined(names, 5)}. Each stays on one side of every split."
    if unknown := int(columns.isna().any(axis=1).sum()):
        message += f" One of them holds the {unknown:,} rows with no place."
    return units, [Finding("split", ", ".join(names), len(units), message)]


def _periods(times: np.ndarray, groups: np.ndarray, roles: Roles) -> np.ndarray:
    """Number the stretches of time that no group crosses."""
    spans = pd.Series(times).groupby(groups).agg(["min", "max"]).sort_values("min")
    period = (spans["min"] > spans["max"].cummax().shift(fill_value=-1)).cumsum()
    if period.max() < min(4, len(spans)):
        raise InputError(
            f"the groups of '{roles.group}' overlap in '{roles.time}', so no split can keep groups "
            "whole and test on later rows. To predict for new groups, remove split.time. To "
            f"predict the future of known ones, name '{roles.group}' in split.series instead.",
            "split",
        )
    return period.loc[groups].to_numpy()
