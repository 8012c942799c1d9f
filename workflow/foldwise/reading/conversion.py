"""Turn columns as written into typed ones, with a finding for every cell that changes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from pandas.api.types import is_datetime64_any_dtype

from foldwise.config.source import Reading
from foldwise.errors import InputError, suggest
from foldwise.reading import dates, kinds, labels, numerals
from foldwise.reading.cells import Cells, Column, as_str, as_text, counted, flags, matches, quoted
from foldwise.reading.column_names import locate
from foldwise.reading.findings import Finding
from foldwise.reading.kinds import Draft
from foldwise.reading.schema import Field, Kind, holds_numbers

Typed = tuple[Field, Any]


@dataclass(frozen=True)
class _Habits:
    """How the file as a whole writes numbers and dates."""

    mark: str
    may_group_by_points: bool
    day_first: bool | None


def type_columns(
    names: list[str], columns: list[Column], options: Reading, separator: str
) -> Iterator[tuple[Field, Any, list[Finding]]]:
    """Each column's field, values and findings. `separator` hints at the decimal mark.

    Empties `columns`, so that the text and the numbers are never both held in full.
    """
    wanted = _wanted_kinds(options, names)
    if options.keep_types:
        typed = zip(names, columns, strict=True)
        wanted = {name: _kind_of(one) for name, one in typed if isinstance(one, pd.Series)} | wanted
    missing = tuple(options.missing)
    drafts = [_draft(name, columns.pop(0), wanted.get(name), missing) for name in names]
    habits = _habits(drafts, options, separator)
    while drafts:
        draft = drafts.pop(0)
        yield *_finish(draft, habits, options, wanted.get(draft.name)), draft.findings


def _finish(draft: Draft, habits: _Habits, options: Reading, kind: Kind | None) -> Typed:
    if draft.numbers:
        return _numbers(draft, draft.numbers, habits, options, kind)
    if draft.cells is None:
        return _timestamps(draft, draft.timestamps)
    if draft.moments:
        return _dates(draft, draft.cells, draft.moments, habits, options)
    return _labels(draft, draft.cells, options)


def _wanted_kinds(options: Reading, names: list[str]) -> dict[str, Kind]:
    places = locate(list(options.types), names)
    for name in options.types:
        if name not in places:
            raise InputError(f"no column '{name}'. {suggest(name, names)}", "types")
    return {names[places[name]]: kind for name, kind in options.types.items()}


def _kind_of(column: pd.Series) -> Kind:
    return (
        "number" if holds_numbers(column.dtype) else "date" if column.dtype.kind == "M" else "text"
    )


def _draft(name: str, column: Column, kind: Kind | None, missing: tuple[str, ...]) -> Draft:
    if isinstance(column, pd.Series) and kind != "text":
        if is_datetime64_any_dtype(column.dtype) and kind != "number":
            return Draft(name, timestamps=column)
        if isinstance(column.dtype, pd.CategoricalDtype):
            kind = kind or "text"
        elif holds_numbers(column.dtype):
            values = column.to_numpy(np.float64, na_value=np.nan)
            if column.dtype.kind == "f" or not (np.abs(values) >= numerals.LARGEST_EXACT).any():
                return Draft(name, numbers=numerals.Numerals(values, values))
    return kinds.draft_column(name, Cells(as_text(column), missing), kind)


def _habits(drafts: list[Draft], options: Reading, separator: str) -> _Habits:
    numbers = [draft.numbers for draft in drafts if draft.numbers]
    return _Habits(
        mark=options.decimal or numerals.shared_mark(numbers) or ("." if separator == "," else ""),
        may_group_by_points=separator == ";" or any(column.mark == "," for column in numbers),
        day_first=dates.shared_order(draft.moments for draft in drafts if draft.moments),
    )


def _numbers(
    draft: Draft, read: numerals.Numerals, habits: _Habits, options: Reading, kind: Kind | None
) -> Typed:
    mark = options.decimal or read.mark or habits.mark
    if read.doubt and not mark and ("," in read.doubt or habits.may_group_by_points):
        raise numerals.doubtful_mark(draft.name, read.doubt)
    values = read.values(mark)
    if kind and not read.plain and np.isnan(values).all():
        raise _none_read(draft, kind)
    if draft.cells:
        _note_spelling(draft, draft.cells, read, mark)
    values = _without_unusable(draft, values, options)
    if kind == "date" or (kind is None and kinds.are_compact_dates(draft, values)):
        return _numbered_dates(draft, values)
    if kind is None and kinds.may_be_serial_dates(draft, values):
        message = f"'{draft.name}' is read as numbers, which may be a spreadsheet's day numbers."
        draft.note("typed", len(values), f"{message} For dates, set {draft.setting('date')}.")
    values = numerals.narrowed(values, draft.cells)
    whole = bool(values.dtype == np.int64)
    return Field(draft.name, "number", whole=whole, decimal=mark, unit=read.unit), values


def _none_read(draft: Draft, kind: Kind) -> InputError:
    return InputError(f"no cell of column '{draft.name}' reads as a {kind}. Make it text.", "types")


def _note_spelling(draft: Draft, cells: Cells, read: numerals.Numerals, mark: str) -> None:
    values = read.values(mark)
    if read.marked:
        _note_gaps(draft, cells, kinds.spellings_read(cells, values), "number")
    if read.plain and "," not in read.doubt and not (mark == "," and (read.mark or read.doubt)):
        return
    bare = r"^[+-]?\d*$" if mark == "," else r"^[+-]?\d*\.?\d*([eE][+-]?\d+)?$"
    dressed = ~matches(cells.text, bare) & np.isfinite(values)
    if dressed.any():
        first = int(dressed.argmax())
        draft.note(
            "typed",
            dressed.sum(),
            f"'{draft.name}' is read as numbers: {quoted([cells.text[first]])} is "
            f"{values[first]:.15g}.",
            question=read.unit == "%" and bool(np.nan_to_num(values[~dressed]).any()),
        )


def _note_gaps(draft: Draft, cells: Cells, read: np.ndarray, kind: Kind) -> None:
    _note_markers(draft, cells, ~read & cells.gaps & ~cells.blank)
    if (strays := ~read & ~cells.gaps).any():
        draft.note(
            "typed",
            cells.rows(strays),
            f"'{draft.name}' holds {kind}s, and has gaps in place of "
            f"{counted(cells.rows(strays), 'other cell')}: {cells.examples(strays)}. Correct them, "
            f"list them under `data.missing`, or set {draft.setting('text')}.",
            question=True,
        )


def _note_markers(draft: Draft, cells: Cells, markers: np.ndarray) -> None:
    if rows := cells.rows(markers):
        message = f"In '{draft.name}', {cells.examples(markers)} is read as a gap"
        draft.note("missing", rows, f"{message} ({counted(rows, 'row')}).")


def _without_unusable(draft: Draft, values: np.ndarray, options: Reading) -> np.ndarray:
    reasons = {"is infinite or beyond ±3.4e38": np.abs(values) > numerals.LARGEST}
    if options.missing:
        markers = numerals.marker_values(options.missing)
        reasons["is listed under `data.missing`"] = np.isin(values, markers)
    for reason, unusable in reasons.items():
        if rows := int(unusable.sum()):
            message = (
                f"In '{draft.name}', {values[unusable][0]:.15g} {reason}, and is read as a gap"
            )
            draft.note("missing", rows, f"{message} ({counted(rows, 'row')}).")
            values = np.where(unusable, np.nan, values)
    return values


def _numbered_dates(draft: Draft, values: np.ndarray) -> Typed:
    moments = dates.from_numbers(values)
    if (strays := np.isnat(moments) & ~np.isnan(values)).any():
        raise InputError(
            f"{values[strays][0]:.15g} in column '{draft.name}' is not a date. Write dates as "
            "2024-01-31, 20240131 or a spreadsheet's day number.",
            "types",
        )
    first = int(np.isnat(moments).argmin())
    message = f"{values[first]:.15g} is {moments[first].astype('datetime64[D]')}"
    draft.note("typed", len(values), f"'{draft.name}' is read as dates: {message}.")
    return Field(draft.name, "date"), moments


def _dates(
    draft: Draft, cells: Cells, read: dates.Dates, habits: _Habits, options: Reading
) -> Typed:
    order = dates.settle_order(draft.name, cells, read, options.day_first, habits.day_first)
    moments = read.values(order)
    _note_gaps(draft, cells, ~np.isnat(moments), "date")
    if (ordered := read.doubts | read.needs(bool(order))).any():
        first = int((read.doubts if read.doubts.any() else ordered).argmax())
        draft.note(
            "typed",
            cells.rows(~np.isnat(moments)),
            f"'{draft.name}' is read as dates with the {'day' if order else 'month'} first: "
            f"'{cells.words[first]}' is {moments[first].astype('datetime64[D]')}.",
        )
    if (short := matches(cells.words, dates.SHORT_YEAR) & ~np.isnat(moments)).any():
        first, last = (day.astype("datetime64[D]") for day in np.sort(moments[short])[[0, -1]])
        message = f"Years in '{draft.name}' have two digits, and are read as {first} to {last}."
        suspect = bool(last - first > np.timedelta64(25 * 365, "D"))
        draft.note("typed", cells.rows(short), f"{message} If wrong, write all four.", suspect)
    if read.zoned:
        _note_zone(draft, len(cells.codes))
    return Field(draft.name, "date", day_first=order), moments[cells.codes]


def _timestamps(draft: Draft, column: pd.Series) -> Typed:
    if column.dt.tz:
        _note_zone(draft, len(column))
    return Field(draft.name, "date"), dates.naive(column)


def _note_zone(draft: Draft, rows: int) -> None:
    draft.note("typed", rows, f"The times in '{draft.name}' are converted from their zones to UTC.")


def _labels(draft: Draft, cells: Cells, options: Reading) -> Typed:
    tidied = labels.distinct_labels(cells)
    _note_markers(draft, cells, flags(tidied.is_null()) & ~cells.blank)
    if rows := cells.rows(flags(pc.not_equal(cells.words, cells.written)) & ~cells.blank):
        message = f"Labels in '{draft.name}' lose their outer spaces, and spell accents one way"
        draft.note("labels", rows, f"{message} ({counted(rows, 'row')}).")
    merged = tidied if options.case_sensitive else labels.merge_cases(tidied, cells.counts)
    if (changed := flags(pc.not_equal(merged, tidied))).any():
        first = int(changed.argmax())
        draft.note(
            "labels",
            cells.rows(changed),
            f"Labels in '{draft.name}' that differ only in letter case are merged: "
            f"{quoted([tidied[first]])} is {quoted([merged[first]])}. To keep them apart, set "
            "`data.case_sensitive: true`.",
        )
    if (totals := matches(merged, r"(?i)^(sub-?|grand )?totals?\b|\btotal$")).any():
        message = (
            f"'{draft.name}' holds {cells.examples(totals)}, which may mark sums of other rows."
        )
        draft.note("layout", cells.rows(totals), f"{message} If so, leave them out with `where`.")
    field = Field(draft.name, "text", code_width=draft.code_width)
    text = cells.text if merged.equals(cells.written) else merged.take(cells.codes)
    return replace(field, has_gaps=text.null_count > 0), as_str(text)
