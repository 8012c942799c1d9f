"""Read a user's file as it is: a table to study, or new rows to predict for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise.data.cells import as_str, as_text, tidy
from foldwise.data.columns import type_columns
from foldwise.data.delimited import decode, read_delimited
from foldwise.data.findings import Finding
from foldwise.data.layout import cut_table
from foldwise.data.names import is_unnamed, unique_names
from foldwise.data.schema import Schema, conform
from foldwise.data.unpacking import check_shape, unpack
from foldwise.study.errors import InputError
from foldwise.study.source import Reading


@dataclass(frozen=True)
class Table:
    """Typed rows, how they were spelled, and all that was done to read them."""

    frame: pd.DataFrame
    schema: Schema
    findings: list[Finding]


@dataclass(frozen=True)
class _Written:
    """A file's table before it is typed."""

    frame: pd.DataFrame
    findings: list[Finding]
    separator: str = ""


def read_table(path: Path, options: Reading) -> Table:
    with _naming(path):
        return _type(_open(path, options), options)


def type_frame(frame: pd.DataFrame, options: Reading) -> Table:
    """Type a frame by the rules for a file."""
    return _type(_Written(_trim(frame, options.names), []), options)


def read_new_rows(
    path: Path, schema: Schema, options: Reading
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All of a file's cells as they were written, and the schema's columns as in training."""
    with _naming(path):
        # These keys describe the training file's layout, which this file need not share.
        options = options.model_copy(update={"header_row": None})
        written = _open(path, options, schema.names)
        frame = written.frame.set_axis(unique_names(written.frame.columns), axis=1)
        typed = conform(frame, _settled(schema, options, written.separator))
    echo = {name: as_str(as_text(column).fill_null("")) for name, column in frame.items()}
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
        return _Written(_trim(_read_parquet(data), options.names if expected is None else None), [])
    if form == "workbook":
        from foldwise.data.workbooks import read_workbook

        grid = read_workbook(data, options.sheet, expected)
    else:
        text = decode(data, options.encoding)
        del data  # a large file is otherwise held once more
        grid = read_delimited(text, options)
        del text
    return _Written(cut_table(grid, options, expected), grid.findings, grid.separator)


def _read_parquet(data: bytes) -> pd.DataFrame:
    from pyarrow.parquet import ParquetFile

    try:
        file = ParquetFile(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        return file.read().to_pandas()
    except (pa.ArrowException, OSError):
        raise InputError("the Parquet file is damaged or cut short. Export it again.") from None


def _trim(frame: pd.DataFrame, names: list[str] | None) -> pd.DataFrame:
    """A frame without empty rows, and with a named index among its columns."""
    named_index = any(name is not None and name not in frame.columns for name in frame.index.names)
    frame = frame.reset_index(drop=not named_index, allow_duplicates=True)
    if names:
        if len(names) != frame.shape[1]:
            raise InputError(f"there are {frame.shape[1]} columns. Name every one.", "names")
        frame = frame.set_axis(names, axis=1)
    empty = np.ones(len(frame), bool)
    for _, column in frame.items():
        if not (empty := empty & column.isna().to_numpy()).any():
            return frame if len(frame) else _refuse_empty()
    return _refuse_empty() if empty.all() else frame[~empty].reset_index(drop=True)


def _refuse_empty() -> pd.DataFrame:
    raise InputError("the table has no rows. Export it again.")


def _type(written: _Written, options: Reading) -> Table:
    header = [tidy(str(name)) for name in written.frame.columns]
    names = unique_names(header)
    findings = [*written.findings, *_renamings(header, names)]
    fields, columns = [], {}
    typed = type_columns(written.frame.set_axis(names, axis=1), options, written.separator)
    for cell, (field, values, found) in zip(header, typed, strict=True):
        fields.append(replace(field, unnamed=True) if is_unnamed(cell) else field)
        columns[field.name] = values
        findings += found
    schema = Schema(tuple(fields), tuple(options.missing), options.case_sensitive)
    return Table(pd.DataFrame(columns), schema, findings)


def _renamings(header: list[str], names: list[str]) -> Iterator[Finding]:
    for place, (cell, name) in enumerate(zip(header, names, strict=True), start=1):
        if cell != name:
            fault = f"repeats the name '{cell}'" if cell else "has no name"
            yield Finding("layout", name, 0, f"Column {place} {fault}, and is called '{name}'.")
