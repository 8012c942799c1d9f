"""From a typed table to a study's training rows, test rows and folds."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.config.matching import find_column
from foldwise.config.settings import Study
from foldwise.config.splitting import SplitSettings
from foldwise.errors import InputError, under_key
from foldwise.features.words import is_text
from foldwise.reading.findings import Finding
from foldwise.reading.table import Table, read_table
from foldwise.splitting.dealing import assign_folds, hold_out, usual_folds
from foldwise.splitting.folds import Folds
from foldwise.splitting.identifiers import find_identifiers
from foldwise.splitting.rows import require_scorable, require_variation, studied_rows, with_dates
from foldwise.splitting.split import FOLD, ROW, Roles, Split
from foldwise.splitting.units import units_of

SAMPLE_ROWS = 100_000


def split_file(path: Path, study: Study) -> Split:
    with under_key("data"):
        table = read_table(path, study.data)
    return replace(split_table(table, study), sha256=table.sha256)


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
    frame, schema, dated = with_dates(frame, table.schema, roles.time, study)
    require_scorable(frame[roles.target], study)
    units, kept_together = units_of(frame, roles, study.split)
    train, test = hold_out(units, study.split, study.cv)
    folds = assign_folds(units[train], study.split, study.cv, frame.shape[1])
    require_variation(frame[roles.target].take(train))
    return Split(
        train=frame.take(train),
        test=frame.take(test),
        folds=folds,
        sample=_shared_sample(folds, study.split.seed),
        roles=roles,
        schema=schema,
        findings=findings
        + identifiers
        + set_aside
        + dated
        + kept_together
        + _lopsided(len(test), len(frame), study.split)
        + _fewer_folds(folds, study, frame.shape[1]),
        test_units=units[test],
        lines=None if table.lines is None else table.lines[frame.index[train]],
    )


def _roles(frame: pd.DataFrame, study: Study) -> tuple[Roles, list[Finding]]:
    target = find_column(study.target, frame.columns, "target")
    others = [find_column(name, frame.columns, "target") for name in study.other_targets]
    keys = {
        "split.group": study.split.group,
        "split.time": study.split.time,
        "split.series": study.split.series,
        "weight": study.weight,
    }
    group, time, series, weight = (
        name and find_column(name, frame.columns, key) for key, name in keys.items()
    )
    near = [find_column(name, frame.columns, "split.near") for name in study.split.near]
    deciding = [*filter(None, [group, time, series]), *near]
    if series and series == time:
        raise InputError(
            f"'{time}' is the time. Name the column that tells series apart.", "split.series"
        )
    for name in near:
        if frame[name].dtype.kind not in "if":
            raise InputError(
                f"'{name}' does not hold numbers, so it has no distances.", "split.near"
            )
    if target in deciding:
        raise InputError(f"'{target}' is the target, so it cannot also decide the split.", "split")
    if weight and weight in (target, *deciding, *others):
        raise InputError(f"'{weight}' is a target or decides the split. Name another.", "weight")
    if time and frame[time].dtype.kind not in "ifM":
        raise InputError(f"'{time}' holds text, and a time must be a date or number.", "split.time")
    frame = frame.drop(columns=[*filter(None, [weight])])
    only_feature = len(frame.columns.difference([target, group or target, *others])) == 1
    found = [] if only_feature else find_identifiers(frame, [target, *deciding, *others])
    unique = {finding.column for finding in found}
    labels = frame.drop(columns=[target, *deciding, *others]).select_dtypes("str")
    texts = [name for name, column in labels.items() if is_text(column, name in unique)]
    found = [finding for finding in found if finding.column not in texts]
    identifiers = [finding.column for finding in found]
    return Roles(target, group, time, identifiers, weight, others, series, near, texts), found


def _lopsided(held: int, rows: int, settings: SplitSettings) -> list[Finding]:
    wanted = settings.test_size * rows
    if settings.horizon or abs(held - wanted) <= max(wanted / 4, 1):
        return []
    message = (
        f"The test set has {held / rows:.0%} of the rows, not {settings.test_size:.0%}, "
        "because rows that belong together cannot be parted."
    )
    return [Finding("split", "", held, message)]


def _fewer_folds(folds: Folds, study: Study, columns: int) -> list[Finding]:
    usual = 0 if study.split.horizon else usual_folds(len(folds.units), columns)
    wanted = study.cv.folds or usual
    if wanted == "loo" or folds.per_repeat >= wanted:
        return []
    cause = "the table has too few rows, groups or times for more"
    if study.split.horizon:
        cause = "more would leave the first one under half of the training times"
    message = f"There are {folds.per_repeat} folds, not {wanted}: {cause}."
    return [Finding("split", "", len(folds.units), message)]


def _shared_sample(folds: Folds, seed: int) -> np.ndarray:
    """Every training row, or on a very large table the same share of each fold."""
    rows = len(folds.units)
    if rows <= SAMPLE_ROWS or folds.leave_one_out:
        return np.arange(rows)
    order = np.random.RandomState(seed).permutation(rows)
    one_of_each = [order[np.unique(labels[order], return_index=True)[1]] for labels in folds.labels]
    return np.unique(np.concatenate([order[:SAMPLE_ROWS], *one_of_each]))
