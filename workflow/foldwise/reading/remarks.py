"""Say what reading did to a training column's cells, and ask where that was a guess."""

import re
from typing import Any

import numpy as np
import pyarrow.compute as pc

from foldwise.config.expression import LARGEST
from foldwise.errors import InputError
from foldwise.reading import dates, labels, units
from foldwise.reading.cells import among, as_text, flags, matches, quoted
from foldwise.reading.column import Column
from foldwise.reading.conversion import numbers_of, unusable
from foldwise.reading.schema import Field
from foldwise.wording import counted


def remark_on(column: Column, field: Field, values: Any) -> None:
    if field.kind == "text":
        _on_labels(column, values)
    elif field.kind == "date":
        _on_dates(column, field, values)
    else:
        _on_numbers(column, field, values)


def _on_numbers(column: Column, field: Field, values: np.ndarray) -> None:
    read, gaps = column.numbers, 0 if field.whole else np.count_nonzero(np.isnan(values))
    if gaps:
        given = numbers_of(column, field, field.decimal)
        if (lost := unusable(given, column.missing)).any():
            first = given[lost][0]
            why = "is beyond ±3.4e38" if abs(first) > LARGEST else "is listed under `data.missing`"
            _on_gaps(column, f"{first:.7g} {why}, and", int(lost.sum()))
        if not column.typed_as and np.isnan(given).sum() > column.cells.text.null_count:
            _on_unread(column, ~np.isnan(given), "number")
    if read.dress is None and "," not in (
        field.decimal * bool(read.mark or read.doubt),
        *read.doubt,
    ):
        return
    cells = column.cells
    bare = matches(
        cells.text, r"^[+-]?\d*$" if field.decimal == "," else r"^[+-]?\d*\.?\d*([eE][+-]?\d+)?$"
    )
    dress = read.dress.take(cells.codes) if read.dress is not None else None
    limits = dress["limit"].to_numpy() & np.isfinite(values) if dress is not None else bare & False
    if (dressed := ~bare & np.isfinite(values) & ~limits).any():
        telling = (
            dressed & (dress["size"] > 1).to_numpy()
            if dress is not None and field.sized
            else dressed
        )
        first, unit = int(telling.argmax()), " seconds" * (field.unit == "s")
        message = (
            f"'{column.name}' is read as numbers: {quoted([cells.text[first]])} is "
            f"{values[first]:.15g}{unit}."
        )
        unitless = bare if dress is None else (dress["unit"] == "").to_numpy()
        doubt = _doubt(column, field, bool(np.nan_to_num(values[unitless]).any()))
        column.note("typed", dressed.sum(), f"{message}{doubt}", bool(doubt))
    if limits.any():
        first, spellings = int(limits.argmax()), pc.unique(cells.text.filter(limits)).to_pylist()
        message = (
            f"In '{column.name}', {quoted([cells.text[first]])} is kept, and {values[first]:.15g} "
            f"stands for it ({counted(limits.sum(), 'row')} at a limit). "
            "A value under a positive limit counts as half of it, and any other as the limit. "
            "For another value, write it in the file."
        )
        column.note(
            "typed", limits.sum(), message, True, missing=("To make them gaps", spellings[:20])
        )


def _doubt(column: Column, field: Field, beside_bare: bool) -> str:
    """A sentence, if the column may mean something else than was read."""
    letters = r"^\PL*\d ?([KMBm]|[Cc]r)$"
    if field.sized and not field.unit and matches(column.cells.words, letters).any():
        return " If that letter is a unit, remove it from the file."
    if field.minutes_first:
        return " If those are hours and minutes, write their seconds too."
    sure = re.fullmatch(rf"|{units.CURRENCY}|{units.UNITS}", field.unit) and field.unit not in (
        "m",
        "s",
        "L",
    )
    if beside_bare and not sure:
        return (
            " Numbers with and without its unit are taken to be on one scale. If they are not, "
            "write all alike."
        )
    return ""


def _on_unread(column: Column, read_rows: np.ndarray, kind: str) -> None:
    cells = column.cells
    if not read_rows.any() and not cells.gaps.all():
        raise InputError(
            f"no cell of column '{column.name}' reads as a {kind}. Make it text.", "types"
        )
    unread = np.ones(len(cells.counts), bool)
    unread[cells.codes] = ~read_rows
    if (markers := unread & cells.gaps & ~cells.blank).any():
        _on_gaps(column, cells.examples(markers), cells.rows(markers))
    if rows := cells.rows(strays := unread & ~cells.gaps):
        message = (
            f"'{column.name}' holds {kind}s, and has gaps in place of "
            f"{counted(rows, 'other cell')}: {cells.examples(strays)}. If those are mistakes, "
            "correct them."
        )
        words = cells.words.filter(strays)[:20].to_pylist()
        column.note(
            "typed",
            rows,
            message,
            True,
            missing=("If they mean a gap", words),
            types=("To keep every cell", {column.name: "text"}),
        )


def _on_gaps(column: Column, what: str, rows: int) -> None:
    column.note(
        "missing", rows, f"In '{column.name}', {what} is read as a gap ({counted(rows, 'row')})."
    )


def _on_dates(column: Column, field: Field, values: np.ndarray) -> None:
    name, known = column.name, ~np.isnat(values)
    if (
        column.written.dt.tz
        if column.typed_as == "date"
        else not column.plain and column.moments.zoned
    ):
        column.note(
            "typed", len(values), f"The times in '{name}' are converted from their zones to UTC."
        )
    if column.typed_as == "date":
        return
    _on_unread(column, known, "date")
    cells, days = column.cells, values.astype("datetime64[D]")
    how, telling = "", known if column.plain else known & False
    if not column.plain and not matches(cells.words, dates.NUMBER_AND_MONTH).any():
        read, how = column.moments, f" with the {'day' if field.day_first else 'month'} first"
        telling = (read.doubts if read.doubts.any() else read.needs(bool(field.day_first)))[
            cells.codes
        ]
    if telling.any():
        first = int(telling.argmax())
        column.note(
            "typed",
            known.sum(),
            f"'{name}' is read as dates{how}: {quoted([cells.text[first]])} is {days[first]}.",
        )
    if (short := matches(cells.words, dates.SHORT_YEAR)[cells.codes] & known).any():
        earliest, latest = days[short].min(), days[short].max()
        message = (
            f"Years in '{name}' have two digits, and are read as {earliest} to {latest}. If "
            "wrong, write all four."
        )
        column.note(
            "typed", short.sum(), message, bool(latest - earliest > np.timedelta64(25 * 365, "D"))
        )


def _on_labels(column: Column, values: Any) -> None:
    name, cells = column.name, column.cells
    tidied = labels.distinct_labels(cells)
    if rows := cells.rows(markers := flags(tidied.is_null()) & ~cells.blank):
        _on_gaps(column, cells.examples(markers), rows)
    if rows := cells.rows(kept := among(tidied, labels.LOST_BY_PANDAS)):
        message = (
            f"In '{name}', {cells.examples(kept)} is a category, and not a gap "
            f"({counted(rows, 'row')})."
        )
        column.note(
            "labels", rows, message, missing=("To make it a gap", tidied.filter(kept).to_pylist())
        )
    if rows := cells.rows(flags(pc.not_equal(cells.words, cells.written)) & ~cells.blank):
        message = f"Labels in '{name}' lose their outer spaces, and spell accents one way"
        column.note("labels", rows, f"{message} ({counted(rows, 'row')}).")
    before, after = tidied.take(cells.codes), as_text(values)
    if (changed := flags(pc.not_equal(before, after))).any():
        first, cased = int(changed.argmax()), not labels.are_truths(cells)
        message = (
            f"Labels in '{name}' that "
            f"{'differ only in letter case' if cased else 'mean the same'} are merged: "
            f"{quoted([before[first]])} is {quoted([after[first]])}."
        )
        ways: dict[str, Any] = {"case_sensitive": ("To keep them apart", True)} if cased else {}
        column.note("labels", changed.sum(), message, **ways)
    if (totals := matches(tidied, r"(?i)^(sub-?|grand )?totals?\b|\btotal$")).any():
        message = f"'{name}' holds {cells.examples(totals)}, which may mark sums of other rows."
        column.note("layout", cells.rows(totals), f"{message} If so, leave them out with `where`.")
