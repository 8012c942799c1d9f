"""Coordinates whose rows come in tight clusters, which a shuffled split puts on both sides."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np
import pandas as pd

from foldwise.audit.sample import is_number
from foldwise.audit.wording import listing
from foldwise.reading.findings import Finding
from foldwise.splitting.places import points_of, sites_of
from foldwise.wording import words

DEGREES = {r".*\b(lon|long|lng|longitude)\b.*": 360.0, r".*\b(lat|latitude)\b.*": 90.0}
ON_A_GRID = r"(coord\w*|utm|pos\w*|loc\w*|grid|proj\w*|map)"
METRES = {
    rf".*\b({name}|{axis} ?{ON_A_GRID}|{ON_A_GRID} ?{axis})\b.*|{axis}( k?m)?": np.inf
    for name, axis in (("eastings?", "x"), ("northings?", "y"))
}


def coordinates(
    columns: Iterable[tuple[object, pd.Series]], axes: Mapping[str, float]
) -> list[str]:
    """A column for each of the axes, by its name and the most that it can be, or else none."""
    spelled = [(" ".join(words(str(name))), str(name), column) for name, column in columns]
    found: list[str] = []
    for pattern, limit in axes.items():
        named = ((name, one) for text, name, one in spelled if re.fullmatch(pattern, text))
        found += islice(
            (name for name, one in named if is_number(one) and one.abs().max() <= limit), 1
        )
        if not found:
            break
    return found if len(set(found)) == len(axes) else []


def find_places(columns: Mapping[str, pd.Series]) -> list[Finding]:
    names = coordinates(columns.items(), DEGREES)[::-1]
    if not names and ("z",) not in map(words, columns):  # x, y and z are a thing's size
        names = coordinates(columns.items(), METRES)
    if (
        not names
        or (sites := sites_of(points_of(pd.DataFrame({one: columns[one] for one in names}))))
        is None
    ):
        return []
    message = (
        f"By {listing(names)}, the rows come in {sites.max() + 1:,} tight clusters, with "
        f"{len(sites) / (sites.max() + 1):,.1f} rows each."
    )
    return [Finding("near", ", ".join(names), len(sites), message, question=True)]
