"""Find the totals and notes under a table."""

import re
from dataclasses import dataclass

import numpy as np

from foldwise.reading.cells import Cells, among
from foldwise.reading.grid import Grid
from foldwise.reading.header import Row, Top, count_filled, is_value, is_word
from foldwise.reading.numerals import read_dressed, read_plain

_TOTAL = re.compile(
    r"(?i)((grand|sub|overall)[- ]?)?(totals?|totale|sum|summe|gesamt|合计|合計)"
    r"( ?[:(].*| \d+| general| général)?"
)
_MEAN = re.compile(r"(?i)(average|avg|mean|median|all|overall):?")
_NOTE = re.compile(r"(?i)[*#©†`(]|(source|note|generated|exported|copyright|end of)s?\b")


def find_footer(grid: Grid, top: Top, keep: np.ndarray) -> np.ndarray:
    """The last of the rows in `keep` that are not data."""
    places = np.flatnonzero(keep)
    end = len(places)
    while end > max(1, len(places) - 50):
        place = places[end - 1]
        last = _LastRow(grid, top, grid.row(place), place, places[: end - 1])
        if not (last.is_total() or last.is_note()):
            break
        end -= 1
    return places[end:]


@dataclass
class _LastRow:
    grid: Grid
    top: Top
    cells: Row
    place: int
    above: np.ndarray

    def is_total(self) -> bool:
        words = [at for at, cell in enumerate(self.cells) if is_word(cell)]
        if not words:
            return self._adds_up(mean=False)
        at, label = words[0], self.cells[words[0]]
        if len(words) > 1 or not (_TOTAL.fullmatch(label) or _MEAN.fullmatch(label)):
            return False
        if at in self.top.value_columns:
            return True
        if among(self.grid.table.column(at).take(self.above), [label]).any():
            return False
        # 'Average' is also a grade, so it needs more than its name.
        labels = (label, self.grid.row(self.above[-1])[at])
        summary = any(map(_TOTAL.fullmatch, labels))
        return summary or self._adds_up(mean=True) or self._adds_up(mean=False)

    def _adds_up(self, mean: bool) -> bool:
        """Whether the row's numbers are the sums, or the means, of the rows above."""
        columns = [at for at in sorted(self.top.value_columns) if is_value(self.cells[at])][:4]
        if len(self.above) < 4 or not columns or (len(columns) == 1 and all(self.cells)):
            return False
        rows = np.append(self.above, self.place)
        for at in columns:
            cells = Cells(self.grid.table.column(at).take(rows))
            read = read_plain(cells) or read_dressed(cells)
            values = read.values(read.mark)
            terms = values[:-1][np.isfinite(values[:-1])]
            if np.count_nonzero(terms) < 4:
                return False
            expected = terms.mean() if mean else terms.sum()
            if not expected or not np.isclose(values[-1], expected, 5e-3 if mean else 1e-6, 0):
                return False
        return True

    def is_note(self) -> bool:
        first = next(at for at, cell in enumerate(self.cells) if cell)
        text, filled = self.cells[first], count_filled(self.cells)
        usual_width = self.grid.widths[self.above[0]]
        if not is_word(text) or self.grid.table.num_columns == 1:
            return text == "```"
        if any(is_value(self.cells[at]) for at in self.top.value_columns):
            return filled <= 2 < usual_width and text.endswith(":")
        if _NOTE.match(text) and (filled == 1 or (self.top.value_columns and first == 0)):
            return True
        recent = self.above[-5:]
        in_notes = count_filled(self.grid.row(recent[-1])) == 1
        set_apart = self.place - recent[-1] > 1 or (
            in_notes and self.place - recent[0] > len(recent)
        )
        out_of_place = first == 0 and first in self.top.value_columns
        short = self.grid.widths[self.place] < usual_width
        return filled == 1 and bool(set_apart or out_of_place or short)
