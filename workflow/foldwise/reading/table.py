"""Read a user's file as it is: a table to study, or new rows to predict for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise.config.source import Reading
from foldwise.errors import InputError, presentable
from foldwise.reading.cells import Written, as_str, as_text, tidy
from foldwise.reading.column import Column
from foldwise.reading.column_names import is_unnamed, unique_names
from foldwise.reading.conversion import conform
from foldwise.reading.cutting import cut_table
from foldwise.reading.delimited import read_delimited
from foldwise.reading.findings import Finding
from foldwise.reading.formats import NOTE, WORKBOOK, format_of, read_typed
from foldwise.reading.frames import header_of, plain, with_index
from foldwise.reading.learning import type_columns
from foldwise.reading.schema import Schema
from foldwise.reading.unpacking import unpack


@dataclass(frozen=True)
class Table:
    """Typed rows, how they were spelled, and all that was done to read them."""

    frame: pd.DataFrame
    schema: Schema
    findings: list[Finding]
    sha256: str = ""  # of the bytes that were read
    lines: np.ndarray | None = None  # of each row, in a text file or a sheet


@dataclass(frozen=True)
class NewRows:
    """All of a file's cells as they were written, and the schema's columns as in training."""

    written: pd.DataFrame
    typed: pd.DataFrame
    left_out: list[str]
    separator: str


@dataclass(frozen=True)
class _Untyped:
    header: list[str]
    columns: list[Written]
    findings: list[Finding]
    separator: str = ""
    lines: np.ndarray | None = None


def read_table(path: Path, options: Reading) -> Table:
    with _naming(path):
        data, sha256 = unpack(path)
        untyped = _open(data, options)
        del data
        return replace(_type(untyped, options), sha256=sha256, lines=untyped.lines)


def type_frame(frame: pd.DataFrame, options: Reading) -> Table:
    """Type a frame by the rules for a file."""
    return _type(_from_frame(frame, options.names), options)


def read_new_rows(path: Path, schema: Schema, options: Reading) -> NewRows:
    with _naming(path):
        # This key describes the training file's layout, which this file need not share.
        untyped = _open(
            unpack(path)[0], options.model_copy(update={"header_row": None}), schema.names
        )
        columns = dict(zip(unique_names(untyped.header), untyped.columns, strict=True))
        rows = {
            name: one if isinstance(one, pd.Series) else as_str(one)
            for name, one in columns.items()
        }
        fields = (
            replace(one, day_first=options.day_first) if one.day_first is None else one
            for one in schema.fields
        )
        typed = conform(
            pd.DataFrame(rows, copy=False), replace(schema, fields=tuple(fields)), untyped.separator
        )
    echo = {name: as_str(as_text(column).fill_null("")) for name, column in columns.items()}
    left_out = [presentable(f"{path}: {one.message}") for one in untyped.findings if one.rows]
    return NewRows(pd.DataFrame(echo, copy=False), typed, left_out, untyped.separator)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        name = path.name if path.parent.name.startswith(".") else path  # a copy of ours
        raise InputError(f"{name}: {error.message}", error.key) from None


def _open(data: bytes, options: Reading, expected: list[str] | None = None) -> _Untyped:
    """New rows come with the names that are `expected` of them."""
    if (form := format_of(data)) is None:
        grid = read_delimited(data, options, own_file=expected is None)
    elif form == WORKBOOK:
        from foldwise.reading.workbooks import read_workbook

        grid = read_workbook(data, options.sheet, expected)
    else:
        names = options.names if expected is None else None
        return _from_frame(read_typed(form, data), names, keep_empty=expected is not None)
    header, columns, lines = cut_table(grid, options, expected)
    return _Untyped(header, list(columns), grid.findings, grid.separator, lines)


def _from_frame(frame: pd.DataFrame, names: list[str] | None, keep_empty: bool = False) -> _Untyped:
    findings = [Finding("unused", "", 0, note) for note in filter(None, [frame.attrs.get(NOTE)])]
    frame = with_index(frame)
    frame.attrs = {}
    if names and len(names) != frame.shape[1]:
        raise InputError(f"there are {frame.shape[1]} columns. Name every one.", "names")
    header, columns = names or header_of(frame), [column for _, column in frame.items()]
    for name, column in zip(unique_names(header), columns, strict=True):
        if column.dtype == object and column.dropna()[:9].map(pd.api.types.is_list_like).any():
            message = f"'{name}' holds lists or records. Each is read as one label."
            findings.append(Finding("typed", name, 0, message))
    empty = np.full(len(frame), not keep_empty)
    for column in columns:
        if not (empty := empty & column.isna().to_numpy()).any():
            break
    if empty.all():
        raise InputError("the table has no rows. Export it again.")
    kept = (column[~empty].reset_index(drop=True) for column in columns) if empty.any() else columns
    return _Untyped(list(map(tidy, header)), list(map(plain, kept)), findings)


def _type(untyped: _Untyped, options: Reading) -> Table:
    names, missing = unique_names(untyped.header), tuple(options.missing)
    columns = [Column(name, untyped.columns.pop(0), missing) for name in names]
    findings, fields, values = untyped.findings, [], {}
    typed = zip(
        untyped.header, columns, type_columns(columns, options, untyped.separator), strict=True
    )
    for place, (cell, column, (field, values[column.name])) in enumerate(typed, start=1):
        if cell != field.name:
            fault = f"repeats the name '{cell}'" if cell else "has no name"
            message = f"Column {place} {fault}, and is called '{field.name}'."
            findings.append(Finding("layout", field.name, 0, message))
        fields.append(replace(field, unnamed=True) if is_unnamed(cell) else field)
        findings += column.findings
    pa.default_memory_pool().release_unused()  # the text's memory makes room for the frame
    return Table(
        pd.DataFrame(values), Schema(tuple(fields), missing, options.case_sensitive), findings
    )
