"""A DataFrame's columns as plain numbers, dates, durations, categories and text."""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from foldwise.errors import InputError
from foldwise.reading.cells import as_str, as_text, holds_numbers
from foldwise.reading.column_names import unique_names

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Each level of the index is a column like any other, unless it only numbers the rows."""
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
    frame = frame.reset_index(drop=True)
    for level in reversed(levels):
        if level.dtype.kind not in "iu" if level.name is None else level.name not in frame.columns:
            frame.insert(0, "" if level.name is None else level.name, level, allow_duplicates=True)
    return frame


def header_of(frame: pd.DataFrame) -> list[str]:
    labels = (label if isinstance(label, tuple) else [label] for label in frame.columns)
    return [" ".join(map(str, parts)).strip() for parts in labels]


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """Parquet keeps these as they are. Rows are numbered from 0."""
    frame = with_index(frame)
    columns = (plain(column) for _, column in frame.items())
    named = zip(unique_names(header_of(frame)), columns, strict=True)
    return pd.DataFrame(dict(named), frame.index, copy=False)


def plain(column: pd.Series) -> pd.Series:
    """A period is its start, and a time of day the time since midnight."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        native = np.dtype(f"{column.dtype.kind}{min(column.dtype.itemsize, 8)}")
        return column if column.dtype == native else column.astype(native)
    if isinstance(column.dtype, pd.SparseDtype):
        return plain(column.sparse.to_dense())
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.ArrowDtype) and not holds_numbers(column.dtype):
        column = column.astype(object)
    held = infer_dtype(column) if column.dtype == object else ""
    if held in ("timedelta", "time"):
        return pd.to_timedelta(column.map(str, na_action="ignore"), errors="coerce")
    if held in ("date", "datetime"):
        zoned = any(getattr(value, "tzinfo", None) for value in column.dropna())
        return pd.to_datetime(column, utc=zoned)
    if held in NUMBERS:
        column = pd.to_numeric(column)
        return column.astype(float) if column.dtype == object else column  # beyond 64 bits
    if column.dtype.kind in "mM" or holds_numbers(column.dtype):
        return column
    try:
        text = pd.Series(as_str(as_text(column)), column.index)
    except UnicodeError:
        raise InputError(
            f"the column '{column.name}' holds broken text. Decode it again."
        ) from None
    return text.astype("category") if column.dtype == "category" else text
