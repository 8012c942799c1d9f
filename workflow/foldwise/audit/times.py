"""Columns that say when a row happened, which a shuffled split ignores."""

from collections.abc import Mapping
from itertools import islice

import numpy as np
import pandas as pd

from foldwise.audit.names import (
    CALENDAR_YEARS,
    EVENTS,
    MOMENTS,
    ORIGINS,
    PERIODS,
    YEARS,
    mentions,
    words,
)
from foldwise.audit.sample import MOST_ROWS, is_date, is_number
from foldwise.audit.wording import figure
from foldwise.reading.findings import Finding

MOST_REPORTED = 2
FEWEST_TIMES = 3
FEWEST_ORDERED_TIMES = 8
LATEST_SHARE = 0.2
TIME_WORDS = MOMENTS | PERIODS


def find_times(columns: Mapping[str, pd.Series], target: pd.Series) -> list[Finding]:
    """Questions on dates or, where there is none, on what stands in for one."""
    rows = slice(None, None, max(1, len(target) // MOST_ROWS))
    suspects = {
        name: column.iloc[rows].dropna()
        for name, column in columns.items()
        if (is_date(column) or mentions(name, TIME_WORDS)) and not mentions(name, ORIGINS)
    }
    varying = {name: times for name, times in suspects.items() if times.nunique() >= FEWEST_TIMES}
    dates = [name for name, times in varying.items() if is_date(times)]
    found = dates or (name for name, times in varying.items() if _is_time_like(name, times))
    return [
        Finding("time", name, len(target), _message(columns[name][rows], target[rows]), True)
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


def _message(times: pd.Series, target: pd.Series) -> str:
    return (
        f"'{times.name}' looks like a time{_drift(times, target)}. The scores are for rows from "
        "the period that models were trained on, and may be too good for later ones; to score "
        f"a forecast, set split.time to '{times.name}'."
    )


def _drift(times: pd.Series, target: pd.Series) -> str:
    """How the target differs in the latest rows, where times have an order."""
    if not is_number(times) and not is_date(times):
        return ""
    ranks = times.rank(pct=True).to_numpy()
    latest = ranks >= min(1 - LATEST_SHARE, np.nanmax(ranks))
    earlier = ~latest & ~np.isnan(ranks)
    if not earlier.any():
        return ""
    return (
        f": the target averages {figure(target[latest].mean())} in the latest "
        f"{latest.mean():.0%} of the training rows, and {figure(target[earlier].mean())} before"
    )
