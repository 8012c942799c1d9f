"""From a typed table to a study's training rows, test rows and folds."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.config.matching import find_column
from foldwise.config.settings import SplitSettings, Study
from foldwise.errors import InputError, under_key
from foldwise.reading.findings import Finding
from foldwise.reading.table import Table, read_table
from foldwise.sources.location import file_sha256
from foldwise.splitting.copies import copies_by_chance, copy_sets, count_copies
from foldwise.splitting.dealing import assign_folds, hold_out
from foldwise.splitting.folds import Folds
from foldwise.splitting.identifiers import find_identifiers
from foldwise.splitting.rows import require_scorable, require_variation, studied_rows
from foldwise.splitting.split import FOLD, ROW, Roles, Split

SAMPLE_ROWS = 100_000


def split_file(path: Path, study: Study) -> Split:
    with under_key("data"):
        table = read_table(path, study.data)
    return replace(split_table(table, study), sha256=file_sha256(path))


def split_table(table: Table, study: Study) -> Split:
    # A table that foldwise wrote can be studied in turn; its old bookkeeping is no feature.
    stale = [name for name in (ROW, FOLD) if name in table.frame]
    frame = table.frame.drop(columns=stale)
    findings = table.findings + [
        Finding("layout", name, len(frame), f"'{name}' was left out: foldwise uses that name.")
        for name in stale
    ]
    roles, identifiers = _roles(frame, study)
    frame, set_aside = studied_rows(frame, roles, study.where)
    require_scorable(frame[roles.target], study)
    units, kept_together = _units(frame, roles, study.split)
    train, test = hold_out(units, study.split)
    folds = assign_folds(units[train], study.split, study.cv)
    require_variation(frame[roles.target].take(train))
    return Split(
        train=frame.take(train),
        test=frame.take(test),
        folds=folds,
        sample=_shared_sample(folds, study.split.seed),
        roles=roles,
        schema=table.schema,
        findings=findings
        + identifiers
        + set_aside
        + kept_together
        + _lopsided(len(test), len(frame), study.split),
    )


def _roles(frame: pd.DataFrame, study: Study) -> tuple[Roles, list[Finding]]:
    target = find_column(study.target, frame.columns, "target")
    others = [find_column(name, frame.columns, "target") for name in study.other_targets]
    keys = {
        "split.group": study.split.group,
        "split.time": study.split.time,
        "weight": study.weight,
    }
    group, time, weight = (
        name and find_column(name, frame.columns, key) for key, name in keys.items()
    )
    if target in (group, time):
        raise InputError(f"'{target}' is the target, so it cannot also decide the split.", "split")
    if weight and weight in (target, group, time, *others):
        raise InputError(f"'{weight}' is a target or decides the split. Name another.", "weight")
    if time and frame[time].dtype.kind not in "ifM":
        raise InputError(f"'{time}' holds text, and a time must be a date or number.", "split.time")
    frame = frame.drop(columns=[*filter(None, [weight])])
    only_feature = len(frame.columns.difference([target, group or target, *others])) == 1
    spared = [name for name in (target, group, time, *others) if name]
    found = [] if only_feature else find_identifiers(frame, spared)
    identifiers = [finding.column for finding in found]
    return Roles(target, group, time, identifiers, weight, others), found


def _units(
    frame: pd.DataFrame, roles: Roles, settings: SplitSettings
) -> tuple[np.ndarray, list[Finding]]:
    """A number for each row, shared by the rows that must stay on one side."""
    units, findings = _copies(frame.drop(columns=roles.not_compared), settings)
    if roles.group:
        units = pd.factorize(frame[roles.group], use_na_sentinel=False)[0]
        if unknown := int(frame[roles.group].isna().sum()):
            message = f"The {unknown:,} rows with no '{roles.group}' are kept as one group."
            findings.append(Finding("missing", roles.group, unknown, message))
    if roles.time:
        times = pd.factorize(frame[roles.time], sort=True)[0]
        units = _periods(times, units, roles) if roles.group else times
    return units, findings


def _copies(frame: pd.DataFrame, settings: SplitSettings) -> tuple[np.ndarray, list[Finding]]:
    sets = copy_sets(frame)
    if not (copies := count_copies(sets)):
        return sets, []
    if settings.group or settings.time:
        together, reason = True, "they share a group or time"
    elif settings.duplicates != "auto":
        together, reason = settings.duplicates == "together", "split.duplicates says so"
    else:
        together = 2 * copies_by_chance(frame, settings.seed) < copies
        reason = f"chance would give {'far fewer' if together else 'as many'} (split.duplicates)"
    handling = "stay on one side of every split" if together else "are treated as independent"
    message = f"Exact copies of an earlier row: {copies:,}. They {handling}, since {reason}."
    finding = Finding("duplicates", "", copies, message)
    return (sets if together else np.arange(len(frame))), [finding]


def _lopsided(held: int, rows: int, settings: SplitSettings) -> list[Finding]:
    if abs(held - settings.test_size * rows) <= max(settings.test_size * rows / 4, 1):
        return []
    message = (
        f"The test set has {held / rows:.0%} of the rows, not {settings.test_size:.0%}, "
        "because rows that belong together cannot be parted."
    )
    return [Finding("split", "", held, message)]


def _periods(times: np.ndarray, groups: np.ndarray, roles: Roles) -> np.ndarray:
    """Number the stretches of time that no group crosses."""
    spans = pd.Series(times).groupby(groups).agg(["min", "max"]).sort_values("min")
    period = (spans["min"] > spans["max"].cummax().shift(fill_value=-1)).cumsum()
    if period.max() < min(4, len(spans)):
        raise InputError(
            f"the groups of '{roles.group}' overlap in '{roles.time}', so no split can keep groups "
            "whole and test on later rows. Keep split.group to predict for new groups, or "
            "split.time to predict the future of known ones.",
            "split",
        )
    return period.loc[groups].to_numpy()


def _shared_sample(folds: Folds, seed: int) -> np.ndarray:
    """Every training row, or on a very large table the same share of each fold."""
    rows = len(folds.units)
    if rows <= SAMPLE_ROWS or folds.leave_one_out:
        return np.arange(rows)
    order = np.random.RandomState(seed).permutation(rows)
    one_of_each = [order[np.unique(labels[order], return_index=True)[1]] for labels in folds.labels]
    return np.unique(np.concatenate([order[:SAMPLE_ROWS], *one_of_each]))
