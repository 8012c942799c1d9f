"""Cut the table out of a grid: no titles, units, totals, notes or empty rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.config.source import Reading
from foldwise.errors import InputError
from foldwise.reading.cells import PADDING, quoted
from foldwise.reading.findings import Finding
from foldwise.reading.footer import find_footer
from foldwise.reading.grid import Grid
from foldwise.reading.header import Row, Top, count_filled, find_top, is_detail, is_word
from foldwise.wording import counted

_HEAD_ROWS = 200


def cut_table(
    grid: Grid, options: Reading, expected: list[str] | None = None
) -> tuple[Row, list[pa.ChunkedArray], np.ndarray]:
    """The header, the columns as written, and the rows' lines. Omissions go to `grid.findings`."""
    blank = _rows_equal(grid.table, [""] * grid.table.num_columns)
    keep = ~blank
    if not keep.any():
        raise InputError("the file is empty. Export the table again.")
    depth = int(keep.argmax()) + (options.header_row or 0)
    depth += _HEAD_ROWS if grid.table.num_columns < 200 else 30
    rows = grid.rows(0, depth)
    top = find_top(rows, options, expected)
    body = _Body(grid, top, keep)
    names = body.names(rows)
    body.drop_top()
    if top.header is not None:
        body.drop_repeats(rows[top.header])
    body.drop_footer()
    if expected is not None and len(
        empty := np.flatnonzero(blank[top.data : len(keep) - keep[::-1].argmax()])
    ):
        body.note(
            len(empty),
            f"Left out {counted(len(empty), 'empty row')} (row {top.data + empty[0] + 1}).",
        )
    if not keep.any():
        raise InputError("there are no rows under the header. Export the table again.")
    columns = body.columns()
    if top.header is None or (options.names and expected is None):
        header, columns = _with_names(columns, options.names or [], expected)
    else:
        header = _fit_header(body, names, columns)
    body.note_short_rows(len(header))
    used = [at for at, name in enumerate(header) if name or _has_text(columns[at])]
    return [header[at] for at in used], [columns[at] for at in used], grid.lines()[keep]


def _rows_equal(table: pa.Table, row: Row) -> np.ndarray:
    """Which rows hold just these cells. Each column narrows the search for the next."""
    found = np.arange(len(table))
    for column, cell in zip(table.columns, row, strict=True):
        if not len(found):
            break
        cells = column if len(found) == len(table) else column.take(found)
        found = found[_cells_equal(cells, cell)]
    equal = np.zeros(len(table), bool)
    equal[found] = True
    return equal


def _cells_equal(column: pa.ChunkedArray, cell: str) -> np.ndarray:
    equal = pc.equal(pc.utf8_trim(column, PADDING), cell)
    return pc.fill_null(equal, not cell).to_numpy()


def _filled(column: pa.ChunkedArray) -> np.ndarray:
    return ~_cells_equal(column, "")


def _has_text(column: pa.ChunkedArray) -> bool:
    if column.null_count == len(column):
        return False
    return bool(_filled(column[:1]).any() or _filled(column).any())


@dataclass
class _Body:
    """The rows of a grid that are still taken for data."""

    grid: Grid
    top: Top
    keep: np.ndarray

    def note(self, rows: int, message: str, question: bool = False) -> None:
        self.grid.findings.append(Finding("layout", "", rows, message, question))

    def _drop(self, places: np.ndarray, what: str, advice: str = "") -> None:
        if len(places := places[self.keep[places]]):
            self.keep[places] = False
            first = quoted(filter(None, self.grid.row(places[0])))
            message = f"Left out {counted(len(places), 'row')} {what}"
            self.note(len(places), f"{message} (row {places[0] + 1}: {first}).{advice}")

    def names(self, rows: list[Row]) -> Row:
        """The header. Where one row does not tell the columns apart, it has two: Heat over min."""
        if (at := self.top.header) is None:
            return []
        header = rows[at][: self.grid.widths[at]]
        lower = at + (
            at + 1 < self.top.data or (at in self.grid.spanning and _is_under(*rows[at : at + 2]))
        )
        if (
            not 0 < lower < len(rows)
            or count_filled(rows[lower - 1]) < 2
            or is_detail(rows[lower - 1])
        ):
            return header
        joined, group, below = [], "", rows[lower]
        for above, name in zip(rows[lower - 1], below, strict=True):
            group = above or group
            above = group if name and below.count(name) > 1 else above
            joined.append(" ".join(dict.fromkeys(filter(None, [above, name]))))
        if len({header[0], *filter(None, header[1:])}) >= len(
            {joined[0], *filter(None, joined[1:])}
        ):
            return header
        self.keep[[lower - 1, lower]] = False
        self.note(
            0, f"The header has two rows, so that columns have names such as {quoted(joined, 1)}."
        )
        return joined[: max(self.grid.widths[lower - 1 : lower + 1])]

    def drop_top(self) -> None:
        header = self.top.header
        if header is None:
            self._drop(np.arange(self.top.data), "above the data")
            return
        advice = " If the header is there, set `data.header_row`."
        self._drop(np.arange(header), "above the header", advice)
        self._drop(
            np.arange(header + 1, self.top.data), "of units or notes under the header", advice
        )
        self.keep[header] = False

    def drop_repeats(self, header: Row) -> None:
        if count_filled(header) > 1 or self.top.value_columns:
            repeats = np.flatnonzero(_rows_equal(self.grid.table[self.top.data :], header))
            self._drop(self.top.data + repeats, "that repeat the header")

    def drop_footer(self) -> None:
        footer = find_footer(self.grid, self.top, self.keep)
        self._drop(footer, "of totals or notes under the table")

    def columns(self) -> list[pa.ChunkedArray]:
        places = np.flatnonzero(self.keep)
        if places[-1] - places[0] + 1 == len(places):
            return self.grid.table[places[0] : places[-1] + 1].columns
        return self.grid.table.filter(self.keep).columns

    def note_short_rows(self, width: int) -> None:
        widths = self.grid.widths
        short = self.keep & (widths < min(width, widths[self.keep].max()))
        if rows := int(short.sum()):
            message = f"Gaps fill the last columns of {counted(rows, 'row')} with too few cells"
            self.note(rows, f"{message}, first in row {short.argmax() + 1}.", question=True)


def _is_under(header: Row, row: Row | None = None) -> bool:
    """Whether a row that looks like data, such as years, only names the parts of merged cells."""
    single = [
        (name, cell)
        for name, cell in zip(header, row or (), strict=False)
        if name and header.count(name) == 1
    ]
    return all(cell in ("", name) for name, cell in single) and bool(
        row and (single or len(set(row)) < len(row))
    )


def _fit_header(body: _Body, header: Row, columns: list[pa.ChunkedArray]) -> Row:
    """The header, checked against the rows: none may have more cells than it has."""
    grid, width = body.grid, len(header)
    spilling = [cells for cells in columns[width:] if _has_text(cells)]
    if not spilling:
        return header
    if (
        len(spilling) == 1
        and (grid.widths[body.keep] == width + 1).all()
        and _names_rows(columns[0])
    ):
        message = "The header is one cell short, so the first column is taken for row names."
        body.note(0, message, question=True)
        return ["", *header]
    place = np.flatnonzero(body.keep)[_filled(spilling[0]).argmax()]
    raise InputError(
        f"row {place + 1} has {grid.widths[place]} cells and the header has {width}. Put quotes "
        "around cells that hold the separator, or set `separator` or `header_row`."
    )


def _names_rows(column: pa.ChunkedArray) -> bool:
    """R writes row names with no cell above them."""
    first = column[0].as_py() or ""
    return (first == "1" or is_word(first)) and len(pc.unique(column)) == len(column)


def _with_names(
    columns: list[pa.ChunkedArray], names: list[str], expected: list[str] | None
) -> tuple[Row, list[pa.ChunkedArray]]:
    used = [at for at, cells in enumerate(columns) if _has_text(cells)]
    if len(used) == len(names):
        return names, [columns[at] for at in used]
    if used[-1] < len(names) <= len(columns):
        return names, columns[: len(names)]
    needed = [name for name in names if name in (expected or ())]
    if used[-1] < len(needed) <= len(columns):
        return needed, columns[: len(needed)]
    advice = "Name every column." if expected is None else "Give the file a header."
    message = f"{counted(len(names), 'name')} for {counted(used[-1] + 1, 'column')}"
    raise InputError(f"there are {message}. {advice}", "names")
