"""Where the series of a study in time are not whole: gaps, and series that begin late."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.features.clock import Clock
from foldwise.features.slots import as_numbers
from foldwise.reading.findings import Finding


def find_breaks(rows: pd.DataFrame, time: str, series: str | None) -> Iterator[Finding]:
    times, place = np.unique(as_numbers(rows[time]), return_inverse=True)
    clock = Clock.of(times, rows[time].dtype.kind == "M")
    missing = int(clock.steps(times[-1]) - clock.steps(times[0])) + 1 - len(times)
    late = 0
    if series:
        spans = pd.Series(place).groupby(rows[series].to_numpy()).agg(["min", "max", "nunique"])
        missing += int((spans["max"] - spans["min"] + 1 - spans["nunique"]).sum())
        late = int((spans["min"] > 0).sum())
    if missing > 0:
        message = (
            f"'{time}' has gaps: by its usual spacing, {missing:,} values are missing. Where a "
            "model looks back into one, it takes an earlier value."
        )
        yield Finding("gaps", time, missing, message)
    if late:
        message = (
            f"Series of '{series}' that begin later than the others: {late:,}. Until one has a "
            "past of its own, that of all series together stands in."
        )
        yield Finding("gaps", str(series), late, message)
