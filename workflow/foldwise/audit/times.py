"""Columns that say when a row happened, which a shuffled split ignores."""

from collections.abc import Mapping
from itertools import islice

import pandas as pd

from foldwise.audit.names import (
    CALENDAR_YEARS,
    EVENTS,
    MOMENTS,
    ORIGINS,
    PERIODS,
    YEARS,
    mentions,
)
from foldwise.audit.sample import MOST_ROWS, is_date, is_number
from foldwise.reading.findings import Finding
from foldwise.wording import words

MOST_REPORTED = 2
FEWEST_TIMES = 3
FEWEST_ORDERED_TIMES = 8
TIME_WORDS = MOMENTS | PERIODS


def find_times(columns: Mapping[str, pd.Series], rows: int) -> list[Finding]:
    """Questions on dates or, where there is none, on what stands in for one."""
    some = slice(None, None, max(1, rows // MOST_ROWS))
    suspects = {
        name: column.iloc[some].dropna()
        for name, column in columns.items()
        if (is_date(column) or mentions(name, TIME_WORDS)) and not mentions(name, ORIGINS)
    }
    varying = {name: times for name, times in suspects.items() if times.nunique() >= FEWEST_TIMES}
    dates = [name for name, times in varying.items() if is_date(times)]
    found = dates or (name for name, times in varying.items() if _is_time_like(name, times))
    return [
        Finding("time", name, rows, f"'{name}' looks like a time.", True)
        for name in islice(found, MOST_REPORTED)
    ]


def _is_time_like(name: str, times: pd.Series) -> bool:
    if not is_number(times):  # such as 2021-Q3
        return bool(times.iloc[:100].astype(str).str.contains(r"(?:19|20)\d\d").all())
    if mentions(name, MOMENTS) and times.min() >= CALENDAR_YEARS[0]:
        return True
    if mentions(name, YEARS) and times.between(*CALENDAR_YEARS).all():
        return len(words(name)) == 1 or mentions(name, EVENTS) or times.is_monotonic_increasing
    return times.is_monotonic_increasing and times.nunique() >= FEWEST_ORDERED_TIMES
