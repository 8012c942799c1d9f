"""Split delimited text into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from foldwise.config.source import Reading
from foldwise.errors import InputError
from foldwise.reading.cells import TEXT, matches
from foldwise.reading.findings import Finding
from foldwise.reading.grid import Grid, stack
from foldwise.reading.unpacking import check_shape

SEPARATORS = "\t;,| "  # the first wins a tie, since commas also stand in numbers and names
_ONE_COLUMN = "\x1f"  # a separator that text does not hold
_HEAD_BYTES = 1_000_000
_NUMBER = re.compile(r"[+-]?[\d.,]*\d([eE][+-]?\d+)?")


def read_delimited(data: bytes, options: Reading, own_file: bool) -> Grid:
    """Split text, with the separator that its first lines show.

    Unless it is their `own_file`, the options' encoding and separator may not be this one's.
    """
    from bs4 import UnicodeDammit

    named = [options.encoding] if options.encoding else []
    text = UnicodeDammit(data, named * own_file, user_encodings=["utf-8", *named, "windows-1252"])
    encoding, data = (
        text.original_encoding or "utf-8",
        (text.unicode_markup or "").encode(errors="replace"),
    )
    del text
    head = data[:_HEAD_BYTES].decode(errors="ignore")
    if len(re.findall(r"[\x01-\x08\x0e-\x19]|\0(?=[^\0]\0)", head[:4000])) > len(head[:4000]) / 50:
        raise InputError(
            "it is not text, or any format that foldwise knows. Save the table as CSV or, if it "
            "is text, set `encoding`."
        )
    lines = list(islice(io.StringIO(head, newline=None), 300))
    if len(data) > _HEAD_BYTES:
        lines = lines[:-1] or lines
    given = options.separator if own_file or (options.separator or "") in head[:10_000] else None
    separator = given or _find_separator(lines, options.names)
    width = _usual_width(_split(lines, separator))[0]
    line_count = _count(data, "\n") or _count(data, "\r")
    check_shape(line_count, width)
    # Arrow takes neither runs of spaces as one separator, nor a space before a quote.
    if not data or separator == " " or f'{separator} "' in head:
        grid = Grid.from_rows(_split(io.TextIOWrapper(io.BytesIO(data), "utf-8"), separator))
    else:
        grid = _split_quickly(data, separator, width)
    grid.separator = separator
    if not encoding.startswith("utf") and not named:
        message = f"The text is read as {encoding}. If its letters look wrong, set `data.encoding`."
        grid.findings.append(Finding("layout", "", 0, message))
    if len(grid.widths) < line_count:
        _check_quotes(grid, width)
        grid.breaks = True
    return grid


def _count(data: bytes, character: str) -> int:
    """Several times quicker than bytes.count."""
    blocks = np.array_split(np.frombuffer(data, np.uint8), len(data) // 2**18 + 1)
    return sum(int(np.count_nonzero(block == ord(character))) for block in blocks)


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (_aligned(line) for line in lines)
    csv.field_size_limit(2**31 - 1)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _aligned(line: str) -> str:
    """A line of aligned columns, without the tag that may stand before a header."""
    return re.sub(r"^(#|\w+:) +(?=[^\d\s.+-])", "", line.replace("\t", " ").strip())


def _usual_width(rows: Iterable[list[str]]) -> tuple[int, int]:
    """The number of cells in the rows that are past any title, and how many rows have it."""
    widths = [len(row) for row in rows if any(cell.strip() for cell in row)] or [1]
    later = Counter(widths[len(widths) // 2 :][-30:] if len(widths) > 12 else widths)
    width = max(later, key=lambda width: (later[width] * min(width, 3), width))
    return width, widths.count(width)


def _find_separator(lines: list[str], names: list[str] | None) -> str:
    """The separator that cuts the most lines into equally many cells."""
    if declared := re.fullmatch(r'"?sep=([\t -~])"?\s*', "".join(lines[:1])):
        return declared[1]
    filled = [line.strip() for line in lines if line.strip()]
    if not names and all(map(_NUMBER.fullmatch, filled[1:])) and "," not in "".join(filled[:1]):
        return _ONE_COLUMN
    scores = {_ONE_COLUMN: (0, False)}
    for separator in SEPARATORS:
        if not any(separator in line for line in lines):
            continue
        rows = list(_split(lines, separator))
        width, agreeing = _usual_width(rows)
        if width > 1 and (separator != " " or _has_numbers(rows)):
            scores[separator] = (agreeing, width == len(names or ()))
    return max(scores, key=scores.__getitem__)


def _has_numbers(rows: list[list[str]]) -> bool:
    """Spaces separate columns only where bare numbers stand between them."""
    cells = [cell for row in rows[-10:] for cell in islice(row, 50)]
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) / 5


def _split_quickly(data: bytes, separator: str, width: int) -> Grid:
    """Arrow splits the rows of the usual width, and the others are put back in their places."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    names = [str(place) for place in range(width)]
    # Small blocks stay in the cache, but each one cuts every column into another piece.
    block_size = max(2**21, width * 2**13)
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=block_size),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, TEXT),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        raise InputError("a quote is opened and never closed. Close it or remove it.") from None
    widths = np.full(len(table) + len(odd), width)
    if not odd:
        return Grid(table, widths)
    others = Grid.from_rows(next(_split([row], separator), []) for row in odd.values())
    widths[list(odd)] = others.widths
    order = np.insert(
        np.arange(len(table)),
        np.array(list(odd)) - np.arange(len(odd)),
        len(table) + np.arange(len(odd)),
    )
    return Grid(stack([table, others.table]).take(order), widths)


def _check_quotes(grid: Grid, width: int) -> None:
    """A stray quote makes one cell of all the rows up to the next quote."""
    if width < 2:
        return
    mark = f"\\x{ord(grid.separator):02x}"
    whole_row = rf"[\r\n][^\r\n{mark}]*({mark}[^\r\n{mark}]*){{{min(width - 1, 100)},}}\r?"
    for column in grid.table.columns:
        if (swallowed := matches(column, rf"({whole_row}){{2}}|{whole_row}\n$")).any():
            raise InputError(
                f"row {swallowed.argmax() + 1} opens a quote that runs on over the next rows. "
                "Close it or remove it."
            )
