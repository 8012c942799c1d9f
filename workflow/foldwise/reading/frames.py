"""A DataFrame's columns as plain numbers, dates and text, which Parquet keeps as they are."""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from foldwise.errors import InputError
from foldwise.reading.cells import as_str, as_text
from foldwise.reading.column_names import unique_names
from foldwise.reading.schema import holds_numbers

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named level of the index is a column like any other. Rows are numbered from 0."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named, allow_duplicates=True) if named else frame
    return frame.reset_index(drop=True)


def plain_frame(frame: pd.DataFrame) -> pd.DataFrame:
    frame = with_named_index(frame)
    labels = (label if isinstance(label, tuple) else [label] for label in frame.columns)
    names = unique_names(" ".join(map(str, parts)) for parts in labels)
    columns = (_plain(column) for _, column in frame.items())
    return pd.DataFrame(dict(zip(names, columns, strict=True)), frame.index, copy=False)


def _plain(column: pd.Series) -> pd.Series:
    """A duration is its seconds, and a period its start."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.ArrowDtype) and not holds_numbers(column.dtype):
        column = column.astype(object)
    held = infer_dtype(column) if column.dtype == object else ""
    if column.dtype.kind == "m" or held == "timedelta":
        return pd.to_timedelta(column).dt.total_seconds()
    if held in ("date", "datetime"):
        zoned = any(getattr(value, "tzinfo", None) for value in column.dropna())
        return pd.to_datetime(column, utc=zoned)
    if held in NUMBERS:
        column = pd.to_numeric(column)
        return column.astype(float) if column.dtype == object else column  # beyond 64 bits
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        return column.astype(f"{column.dtype.kind}{min(column.dtype.itemsize, 8)}")  # native bytes
    if column.dtype.kind == "M" or holds_numbers(column.dtype):
        return column
    try:
        return pd.Series(as_str(as_text(column)), column.index)
    except UnicodeError:
        raise InputError(
            f"the column '{column.name}' holds broken text. Decode it again."
        ) from None
