"""Find the totals and notes under a table."""

import re

import numpy as np

from foldwise.reading.cells import among
from foldwise.reading.column import Column
from foldwise.reading.grid import Grid
from foldwise.reading.header import Row, Top, count_filled, is_value, is_word

MOST_ROWS, MOST_COLUMNS = 50, 8
_SUMMARY = re.compile(
    r"(?i)((grand|sub|overall)[- ]?)?(totals?|totale|sum|summe|gesamt|合计|合計"
    r"|average|avg|mean|median|all|overall)( ?[:(].*| \d+| general| général)?"
)
_NOTE = re.compile(r"(?i)[*#©†`(]|(source|note|generated|exported|copyright|end of)s?\b")


def find_footer(grid: Grid, top: Top, keep: np.ndarray) -> np.ndarray:
    """The last of the rows in `keep` that are not data."""
    places = np.flatnonzero(keep)
    end = len(places)
    while end > max(1, len(places) - MOST_ROWS):
        cells, above = grid.row(places[end - 1]), places[: end - 1]
        if not (
            _is_note(grid, top, cells, places[end - 1], above) or _adds_up(grid, top, places[:end])
        ):
            break
        end -= 1
    return places[end:]


def _is_labelled(cells: Row) -> bool:
    words = [cell for cell in cells if is_word(cell)]
    return len(words) == 1 and _SUMMARY.fullmatch(words[0]) is not None


def _adds_up(grid: Grid, top: Top, places: np.ndarray) -> bool:
    """Whether the last row sums up the others. Its name alone does not show it: Total is a firm."""
    cells, end = grid.row(places[-1]), len(places) - 1
    columns = [at for at in sorted(top.value_columns) if is_value(cells[at])][:MOST_COLUMNS]
    if not (labelled := _is_labelled(cells)):
        if any(map(is_word, cells)) or (len(columns) < 2 and all(cells)) or end < 4:
            return False
    elif among(
        grid.table.column(at := list(map(is_word, cells)).index(True)).take(places[:end]),
        [cells[at]],
    ).any():
        return False
    while labelled and end > max(1, len(places) - 5) and _is_labelled(grid.row(places[end - 1])):
        end -= 1
    sums, means = [], []
    for at in columns:
        read = Column("", grid.table.column(at).take(np.append(places[:end], places[-1]))).numbers
        values = read.by_comma if read.mark == "," else read.by_point
        terms, last = values[:-1][np.isfinite(values[:-1])], values[-1]
        if some := last != 0 and np.count_nonzero(terms) >= (2 if labelled else 4):
            rounding = 0.5 * (last % 1 == 0) + terms.std() / 50
            means.append(min(abs(last - terms.mean()), abs(last - np.median(terms))) <= rounding)
        # Half of the sum is the total of a table with subtotals.
        totals = [terms.sum(), *[terms.sum() / 2] * (labelled and len(terms) > 5)]
        sums.append(some and any(np.isclose(totals, last, 2e-3 if labelled else 1e-6, 0)))
        if not labelled and not sums[-1]:
            return False
    return any(sums) or (labelled and (not columns or 2 * sum(means) > len(means)))


def _is_note(grid: Grid, top: Top, cells: Row, place: int, above: np.ndarray) -> bool:
    first = next(at for at, cell in enumerate(cells) if cell)
    text, filled, usual_width = cells[first], count_filled(cells), grid.widths[above[0]]
    if not is_word(text) or grid.table.num_columns == 1:
        return text == "```"
    if any(is_value(cells[at]) for at in top.value_columns):
        return filled <= 2 < usual_width and text.endswith(":")
    if _NOTE.match(text) and (filled == 1 or (top.value_columns and first == 0)):
        return True
    recent = above[-5:]
    in_notes = count_filled(grid.row(recent[-1])) == 1
    set_apart = place - recent[-1] > 1 or (in_notes and place - recent[0] > len(recent))
    out_of_place = first == 0 and first in top.value_columns
    return filled == 1 and bool(set_apart or out_of_place or grid.widths[place] < usual_width)
