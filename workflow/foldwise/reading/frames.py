"""A DataFrame's columns as plain numbers, dates and text, which Parquet keeps as they are."""

import pandas as pd
from pandas.api.types import infer_dtype

from foldwise.reading.cells import as_str, as_text
from foldwise.reading.column_names import unique_names
from foldwise.reading.schema import holds_numbers

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def with_named_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index is a column like any other. The rows are numbered from 0."""
    named = any(name is not None and name not in frame.columns for name in frame.index.names)
    return frame.reset_index(drop=not named, allow_duplicates=True)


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
        return pd.to_numeric(column)
    if column.dtype.kind == "M" or holds_numbers(column.dtype):
        return column
    return pd.Series(as_str(as_text(column)), column.index)
