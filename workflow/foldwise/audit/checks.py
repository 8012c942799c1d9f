"""What a user should know about the training rows before trusting a score."""

import numpy as np
import pandas as pd

from foldwise.audit.gaps import find_gaps_and_constants
from foldwise.audit.groups import find_groups
from foldwise.audit.leaks import find_leaks
from foldwise.audit.markers import find_markers
from foldwise.audit.places import find_places
from foldwise.audit.redundancy import find_redundancy
from foldwise.audit.sample import Sample
from foldwise.audit.times import find_times
from foldwise.reading.findings import Finding


def audit(
    features: pd.DataFrame, target: pd.Series, *, others: pd.DataFrame, grouped: bool, timed: bool
) -> list[Finding]:
    """Findings on the training rows, given in the source's order. Questions come first.

    `others` are the source's columns that are not features: a subject or a date among them
    shapes the rows all the same.
    """
    if target.empty:
        return []
    columns = {str(name): column for name, column in features.items()}
    every_column = {str(name): column for name, column in others.items()} | columns
    # Extreme values overflow to a statistic that is not finite, which passes no test.
    with np.errstate(all="ignore"):
        sample = Sample.draw(columns, target)
        groups = [] if grouped else find_groups(every_column, target)
        return [
            *find_leaks(sample),
            *groups,
            *([] if grouped or groups else find_places(every_column)),
            *([] if timed else find_times(every_column, len(target))),
            *find_markers([target, *columns.values()]),
            *find_gaps_and_constants(columns.values()),
            *find_redundancy(sample),
        ]
