"""Every cell of a file as text, before any row is taken for the header."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.reading.cells import TEXT, tidy
from foldwise.reading.findings import Finding
from foldwise.reading.unpacking import check_shape


@dataclass
class Grid:
    """Row i is the file's row i + 1. `widths` counts the cells that each row was written with."""

    table: pa.Table
    widths: np.ndarray
    separator: str = ""
    spanning: set[int] = field(default_factory=set)  # the rows with cells merged across columns
    findings: list[Finding] = field(default_factory=list)
    breaks: bool = False  # whether quoted cells run over several lines of a text file

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str | None]]) -> "Grid":
        remaining = iter(rows)
        tables = []
        widths: list[int] = []
        while batch := list(islice(remaining, 10_000)):
            widths += map(len, batch)
            check_shape(len(widths), max(map(len, batch)))
            columns = list(zip_longest(*batch)) or [(None,) * len(batch)]
            arrays = (pa.array([cell or None for cell in cells], TEXT) for cells in columns)
            tables.append(pa.table({str(place): array for place, array in enumerate(arrays)}))
        return cls(stack(tables or [pa.table({})]), np.array(widths, int))

    def rows(self, start: int, stop: int) -> list[list[str]]:
        """Some rows, with their cells tidied."""
        columns = (column.to_pylist() for column in self.table[start:stop].columns)
        return [[tidy(cell) if cell else "" for cell in row] for row in zip(*columns, strict=True)]

    def lines(self) -> np.ndarray:
        """The line on which each row starts."""
        heights = np.ones(len(self.table), int)
        for column in self.table.columns if self.breaks else []:
            heights += pc.count_substring(column, "\n").fill_null(0).to_numpy()
        return np.cumsum(heights) - heights + 1

    def row(self, place: int) -> list[str]:
        return self.rows(place, place + 1)[0]


def stack(tables: list[pa.Table]) -> pa.Table:
    """One table under another, the narrow ones padded with gaps."""
    check_shape(sum(map(len, tables)), max(table.num_columns for table in tables))
    return pa.concat_tables(tables, promote_options="default")
