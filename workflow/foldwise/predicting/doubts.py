"""What makes a new row's prediction doubtful, and the note that says so."""

import numpy as np
import pandas as pd

from foldwise.config.matching import match_column
from foldwise.features.recipe import Recipe
from foldwise.features.slots import UNSEEN, as_numbers
from foldwise.reading.cells import Cells, as_text
from foldwise.wording import joined

OUTSIDE = "outside the training range"
FAR = 0.5  # of a feature's range
LATER = 20  # new rows are expected to be later, so a time must be so much farther to count
Doubt = tuple[str, str, np.ndarray]
"""Its kind, the column that raises it and the rows that it concerns."""


def doubts_on(
    recipes: list[Recipe], written: pd.DataFrame, typed: pd.DataFrame, time: str | None
) -> tuple[list[Doubt], np.ndarray]:
    """And by how many of its own ranges each row's farthest feature is outside."""
    doubts: list[Doubt] = []
    seen: set[str] = set()
    farthest = np.zeros(len(typed))
    for recipe in recipes:
        fresh = [feature for feature in recipe.features if feature.name not in seen]
        values = recipe.values(typed) if fresh else {}
        for feature in fresh:
            seen.add(name := feature.name)
            if feature.kind == "category":
                doubts.append(("unseen category", name, feature.columns(values[name])[0] == UNSEEN))
            elif feature.kind != "text":
                beyond = feature.beyond(values[name])
                if name == time:  # a later time is the point, and has a lead instead
                    beyond[as_numbers(values[name]) > feature.span[1]] = 0
                doubts.append((f"just {OUTSIDE}", name, (beyond > 0) & (beyond <= FAR)))
                doubts.append((f"far {OUTSIDE}", name, beyond > FAR))
                if feature.span[0] < feature.span[1]:
                    farthest = np.fmax(farthest, beyond / (LATER if recipe.is_time(feature) else 1))
            if (gaps := values[name].isna().to_numpy()).any():
                cells = match_column(name, written.columns)
                filled = _is_filled(written[cells]) if cells else np.zeros(len(gaps), bool)
                doubts += [
                    ("read as missing", name, gaps & filled),
                    ("missing", name, gaps & ~filled),
                ]
    return doubts, farthest


def _is_filled(cells: pd.Series) -> np.ndarray:
    """A marker such as NA is as good as an empty cell."""
    written = Cells(as_text(cells))
    return ~written.gaps[written.codes]


def notes_of(doubts: list[Doubt], rows: int) -> np.ndarray:
    by_row: dict[int, dict[str, list[str]]] = {}
    for kind, column, concerned in doubts:
        for row in np.flatnonzero(concerned).tolist():
            by_row.setdefault(row, {}).setdefault(kind, []).append(column)
    notes = np.full(rows, "", dtype=object)
    for row, kinds in by_row.items():
        notes[row] = "; ".join(f"{kind}: {joined(names, 6, ', ')}" for kind, names in kinds.items())
    return notes
