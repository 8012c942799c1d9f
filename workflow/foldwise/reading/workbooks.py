"""Take the cells of one sheet out of a workbook."""

import io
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


def read_workbook(data: bytes, sheet: str | None, expected: list[str] | None = None) -> Grid:
    """The named sheet, or else the one with a table. New rows come with `expected` names."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        places = locate([sheet], book.sheet_names) if sheet else {}
        if sheet and places:
            return _cells(book.get_sheet_by_index(places[sheet], load_merged_cells=False))
        if sheet and expected is None:
            raise InputError(f"no sheet '{sheet}'. {suggest(sheet, book.sheet_names)}", "sheet")
        return _find_table(book, expected or [])
    except CalamineError as error:
        raise InputError(
            f"the workbook cannot be read ({error}). Save its table alone, with no password."
        ) from None


def _find_table(book: CalamineWorkbook, expected: list[str]) -> Grid:
    sheets = [
        book.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    if not (filled := [sheet for sheet in sheets if sheet.height]):
        raise InputError("the workbook is empty. Export the table again.")
    largest = max(sheet.height * sheet.width for sheet in filled)
    # Notes and legends are small beside the data.
    tables = [sheet for sheet in filled if sheet.height * sheet.width > largest / 4]
    chosen = max([*tables, *filled], key=lambda sheet: _names_held(sheet, expected))
    grid = _cells(chosen)
    if others := [sheet.name for sheet in filled if sheet is not chosen]:
        message = f"Sheet '{chosen.name}' is read, and not {quoted(others)}."
        advice = "To read another, set `data.sheet`."
        grid.findings.append(Finding("layout", "", 0, f"{message} {advice}", len(tables) > 1))
    return grid


def _names_held(sheet: Any, expected: list[str]) -> int:
    if not expected:
        return 0
    cells = {name_key(str(cell)) for row in sheet.to_python(nrows=30) for cell in row}
    return len(cells & set(map(name_key, expected)))


def _cells(sheet: Any) -> Grid:
    check_shape(sheet.total_height, sheet.total_width)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return Grid.from_rows(
        [spell(cell.value if isinstance(cell, CellError) else cell) for cell in row] for row in rows
    )
