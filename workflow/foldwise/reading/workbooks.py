"""Take the cells of one sheet out of a workbook, as a person sees them."""

import io
import re
import warnings
import zipfile
import zlib
from decimal import Decimal
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from foldwise.errors import InputError, suggest
from foldwise.reading.cells import quoted, spell
from foldwise.reading.column_names import locate, name_key
from foldwise.reading.findings import Finding
from foldwise.reading.grid import Grid
from foldwise.reading.unpacking import check_shape

MAX_EMPTY_CELLS = 2_000_000
STYLES = "xl/styles.xml"
FORMATTED_ROWS = 300  # below them, a number has the format of the last one in its column


def read_workbook(data: bytes, sheet: str | None, expected: list[str] | None = None) -> Grid:
    """The named sheet, or else the one with a table. New rows come with `expected` names."""
    try:
        _refuse_stray_cells(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        places = locate([sheet], book.sheet_names) if sheet else {}
        if sheet and places:
            return _cells(book.get_sheet_by_index(places[sheet], load_merged_cells=True), data)
        if sheet and expected is None:
            raise InputError(f"no sheet '{sheet}'. {suggest(sheet, book.sheet_names)}", "sheet")
        return _find_table(book, data, expected or [])
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"the workbook cannot be read ({error}). Save its table alone, with no password."
        ) from None


def _refuse_stray_cells(data: bytes) -> None:
    """Calamine makes room for every cell up to the last one, however few are filled."""
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    for name in archive.namelist() if archive else ():
        if archive and re.fullmatch(r"xl/worksheets/[^/]*\.xml", name):
            xml = archive.read(name)
            places = re.findall(
                rb'<c r="([A-Z]+)(\d+)"[^>/]*>', xml[: 2**19] + xml[2**19 :][-(2**19) :]
            )
            column, row = (
                max(part, key=lambda text: (len(text), text))
                for part in zip((b"A", b"1"), *places, strict=True)
            )
            width = sum((letter - 64) * 26**at for at, letter in enumerate(column[::-1]))
            if width * int(row) > max(MAX_EMPTY_CELLS, 50 * xml.count(b"</c>")):
                raise InputError(
                    f"a sheet reaches to {column.decode()}{row.decode()}, and is nearly all empty. "
                    "Delete the stray cells beyond its table."
                )


def _find_table(book: CalamineWorkbook, data: bytes, expected: list[str]) -> Grid:
    sheets = [
        book.get_sheet_by_name(about.name, load_merged_cells=True)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    if not (filled := [sheet for sheet in sheets if sheet.height]):
        raise InputError("the workbook is empty. Export the table again.")
    largest = max(sheet.height * sheet.width for sheet in filled)
    # Notes and legends are small beside the data.
    tables = [sheet for sheet in filled if sheet.height * sheet.width > largest / 4]
    chosen = max([*tables, *filled], key=lambda sheet: _names_held(sheet, expected))
    grid = _cells(chosen, data)
    if others := [sheet.name for sheet in filled if sheet is not chosen]:
        message = (
            f"Sheet '{chosen.name}' is read, and not {quoted(others)}. `data.sheet` names another."
        )
        grid.findings.append(Finding("layout", "", 0, message, len(tables) > 1))
    return grid


def _names_held(sheet: Any, expected: list[str]) -> int:
    rows = sheet.to_python(nrows=30) if expected else []
    return len({name_key(str(cell)) for row in rows for cell in row} & set(map(name_key, expected)))


def _cells(sheet: Any, data: bytes) -> Grid:
    check_shape(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    _show_percentages(rows, _percent_cells(data, sheet.name))
    spanning = set()
    for (top, left), (bottom, right) in _merged(sheet):
        if top < len(rows) and left < len(rows[top]):
            # A title or a note is alone in its row. Spread out, it would look like data.
            alone = sum(cell != "" for cell in rows[top]) == 1 and right > left
            spanning |= {top} if right > left and not alone else set()
            for row in rows[top : bottom + 1] * (not alone):
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])
    grid = Grid.from_rows(
        [spell(one.value if isinstance(one, CellError) else one) for one in row] for row in rows
    )
    grid.spanning = spanning
    return grid


def _merged(sheet: Any) -> list[Any]:
    try:
        return sorted(sheet.merged_cell_ranges)
    except CalamineError:  # OpenDocument
        return []


def _percent_cells(data: bytes, sheet: str) -> set[tuple[int, int]]:
    """Of the first rows. Calamine does not give a cell's format, and only .xlsx is asked for it."""
    if (
        not data.startswith(b"PK")
        or STYLES not in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist()
    ):
        return set()
    try:
        with warnings.catch_warnings(action="ignore"):
            if not re.search(rb'%|numFmtId="(9|10)"', archive.read(STYLES)):
                return set()
            from openpyxl import load_workbook

            rows = load_workbook(io.BytesIO(data), read_only=True)[sheet].iter_rows(
                max_row=FORMATTED_ROWS
            )
            cells = (cell for row in rows for cell in row if cell.value is not None)
            return {
                (one.row - 1, one.column - 1)
                for one in cells
                if "%" in re.sub(r'".*?"|\\.', "", one.number_format)
            }
    except Exception as error:  # openpyxl is stricter than calamine, in ways of its own
        raise InputError(
            f"the workbook's formats cannot be read ({type(error).__name__}). Save it anew."
        ) from None


def _show_percentages(rows: list[list[Any]], percent_cells: set[tuple[int, int]]) -> None:
    for place in {place for _, place in percent_cells}:
        shown = False
        for at, row in enumerate(rows):
            if place < len(row) and type(row[place]) in (int, float):
                shown = (at, place) in percent_cells if at < FORMATTED_ROWS else shown
                if shown:
                    row[place] = f"{spell(float(Decimal(repr(row[place])) * 100))}%"
