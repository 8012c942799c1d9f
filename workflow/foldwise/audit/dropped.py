"""Columns that were left out as identifiers, and yet go with the target."""

from dataclasses import replace

import pandas as pd

from foldwise.audit.sample import MOST_ROWS, is_number
from foldwise.reading.findings import Finding

TRACKS, STANDARD_ERRORS = 0.5, 3.3  # a correlation of ranks


def questioned(finding: Finding, column: pd.Series, target: pd.Series) -> Finding:
    some = slice(None, None, len(target) // MOST_ROWS + 1)
    if not is_number(column) or column[some].nunique() < 2 or target[some].nunique() < 2:
        return finding
    link = abs(column[some].rank().corr(target[some].rank()))
    if not link >= max(TRACKS, STANDARD_ERRORS / len(target) ** 0.5):
        return finding
    message = (
        f"{finding.message} Yet it tracks '{target.name}', with a rank correlation of {link:.2f}. "
        "Either it is a measurement, or the rows were sorted before they were numbered."
    )
    return replace(finding, message=message, question=True)
