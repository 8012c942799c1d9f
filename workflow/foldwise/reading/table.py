"""Read a user's file as it is: a table to study, or new rows to predict for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise.config.source import Reading
from foldwise.errors import InputError
from foldwise.reading.cells import Column, as_str, as_text, tidy
from foldwise.reading.column_names import is_unnamed, unique_names
from foldwise.reading.conversion import type_columns
from foldwise.reading.cutting import cut_table
from foldwise.reading.delimited import read_delimited, to_utf8
from foldwise.reading.findings import Finding
from foldwise.reading.frames import with_named_index
from foldwise.reading.schema import Schema, conform
from foldwise.reading.unpacking import check_shape, unpack


@dataclass(frozen=True)
class Table:
    """Typed rows, how they were spelled, and all that was done to read them."""

    frame: pd.DataFrame
    schema: Schema
    findings: list[Finding]


@dataclass(frozen=True)
class _Written:
    """A file's table before it is typed."""

    header: list[str]
    columns: list[Column]
    findings: list[Finding]
    separator: str = ""


def read_table(path: Path, options: Reading) -> Table:
    with _naming(path):
        return _type(_open(path, options), options)


def type_frame(frame: pd.DataFrame, options: Reading) -> Table:
    """Type a frame by the rules for a file."""
    return _type(_from_frame(frame, options.names), options)


def read_new_rows(
    path: Path, schema: Schema, options: Reading
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All of a file's cells as they were written, and the schema's columns as in training."""
    with _naming(path):
        # This key describes the training file's layout, which this file need not share.
        options = options.model_copy(update={"header_row": None})
        written = _open(path, options, schema.names)
        columns = dict(zip(unique_names(written.header), written.columns, strict=True))
        rows = {
            name: column if isinstance(column, pd.Series) else as_str(column)
            for name, column in columns.items()
        }
        typed = conform(
            pd.DataFrame(rows, copy=False), _settled(schema, options, written.separator)
        )
    echo = {name: as_str(as_text(column).fill_null("")) for name, column in columns.items()}
    return pd.DataFrame(echo, copy=False), typed


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path.name}: {error.message}", error.key) from None


def _settled(schema: Schema, options: Reading, separator: str) -> Schema:
    """The schema, with the user's keys for what the training file never showed."""
    mark = options.decimal or ("." if separator == "," else "")
    fields = (
        replace(
            field,
            decimal=field.decimal or mark,
            day_first=options.day_first if field.day_first is None else field.day_first,
        )
        for field in schema.fields
    )
    return replace(schema, fields=tuple(fields))


def _open(path: Path, options: Reading, expected: list[str] | None = None) -> _Written:
    form, data = unpack(path)
    if form == "parquet":
        return _from_frame(_read_parquet(data), options.names if expected is None else None)
    if form == "workbook":
        from foldwise.reading.workbooks import read_workbook

        grid = read_workbook(data, options.sheet, expected)
    else:
        data, findings = to_utf8(data, options.encoding, certain=expected is None)
        if expected is not None and (options.separator or "").encode() not in data[:10_000]:
            options = options.model_copy(update={"separator": None})
        grid = read_delimited(data, options)
        grid.findings += findings
    header, columns = cut_table(grid, options, expected)
    return _Written(header, columns, grid.findings, grid.separator)


def _read_parquet(data: bytes) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        return file.read().to_pandas()
    except (pa.ArrowException, OSError):
        raise InputError("the Parquet file is damaged or cut short. Export it again.") from None


def _from_frame(frame: pd.DataFrame, names: list[str] | None) -> _Written:
    """A frame's columns, a named index among them, without the empty rows."""
    frame = with_named_index(frame)
    if names and len(names) != frame.shape[1]:
        raise InputError(f"there are {frame.shape[1]} columns. Name every one.", "names")
    columns = [column for _, column in frame.items()]
    empty = np.ones(len(frame), bool)
    for column in columns:
        if not (empty := empty & column.isna().to_numpy()).any():
            break
    if empty.all():
        raise InputError("the table has no rows. Export it again.")
    if empty.any():
        columns = [column[~empty].reset_index(drop=True) for column in columns]
    return _Written(names or [tidy(str(name)) for name in frame.columns], columns, [])


def _type(written: _Written, options: Reading) -> Table:
    names = unique_names(written.header)
    findings = [*written.findings, *_renamings(written.header, names)]
    fields, columns = [], {}
    typed = type_columns(names, written.columns, options, written.separator)
    for cell, (field, values, found) in zip(written.header, typed, strict=True):
        fields.append(replace(field, unnamed=True) if is_unnamed(cell) else field)
        columns[field.name] = values
        findings += found
    schema = Schema(tuple(fields), tuple(options.missing), options.case_sensitive)
    pa.default_memory_pool().release_unused()  # the text's memory makes room for the frame
    return Table(pd.DataFrame(columns), schema, findings)


def _renamings(header: list[str], names: list[str]) -> Iterator[Finding]:
    for place, (cell, name) in enumerate(zip(header, names, strict=True), start=1):
        if cell != name:
            fault = f"repeats the name '{cell}'" if cell else "has no name"
            yield Finding("layout", name, 0, f"Column {place} {fault}, and is called '{name}'.")
