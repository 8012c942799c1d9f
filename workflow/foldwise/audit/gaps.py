"""Columns with gaps, and columns that never vary. Every training row counts here."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from foldwise.audit.sample import is_date, is_number
from foldwise.audit.wording import percent
from foldwise.reading.findings import Finding
from foldwise.wording import counted


def find_gaps_and_constants(columns: Iterable[pd.Series]) -> Iterator[Finding]:
    for column in columns:
        name, rows = str(column.name), len(column)
        values = column.to_numpy() if is_number(column) else column.array
        gaps = int(np.count_nonzero(pd.isna(values)))
        if gaps:
            yield Finding("missing", name, gaps, _gap_message(column, gaps))
        # One value and some gaps is not constant: models see where the gaps are.
        if gaps == rows or (not gaps and values[0] == values[-1] and (values == values[0]).all()):
            held = "empty" if gaps else f"'{values[0]}'"
            message = f"'{name}' is {held} in every training row, so no model can learn from it."
            yield Finding("constant", name, rows, message)


def _gap_message(column: pd.Series, gaps: int) -> str:
    rows, share = counted(gaps, "training row"), percent(gaps / len(column))
    found = f"'{column.name}' is missing in {rows} ({share})."
    if gaps == len(column):
        return found
    if is_number(column) or is_date(column):
        return f"{found} Models fill each gap with the fold's median, and get an indicator of it."
    return f"{found} Models treat a missing label as a category of its own."
