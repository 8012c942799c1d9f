"""Find the header among the first rows, and the first row of data under it."""

import re
from dataclasses import dataclass
from itertools import pairwise

from foldwise.config.source import Reading
from foldwise.errors import InputError
from foldwise.reading.cells import GAP_WORDS, SHEET_ERRORS, quoted
from foldwise.reading.column_names import name_key
from foldwise.reading.units import SIZES, UNITS

Row = list[str]
JUDGED_COLUMNS = 100

# Loosely a number or a date. Typing comes later and is strict.
_VALUE = re.compile(
    rf"[<>≤≥]?=? ?[-+−(]?([A-Z]{{0,2}}[$€£¥₹] ?|[A-Z]{{3}} )?[-+(]?[.,]?\d[-+\d.,:/'\sTZeE]*"
    rf"( ?([$€£¥₹%)]|{UNITS}|[KMB]|(?i:{SIZES}))| [A-Za-z]{{1,3}})?|(?i:[-+]?inf)|\d+ days?,? \d.*"
    r"|\d\d?\.?[- ][^\W\d]{3,10}\.?[- ]\d{2,4}\b.*|[A-Za-z]{3,9} \d\d?, \d{4}\b.*"
)
_NAME_LIKE = re.compile(r"\d[\d.,]* ?[^\W\d]+|\d+[-/]\w+.*")
_UNIT = re.compile(rf"[(\[].*[)\]]|{UNITS}|[$€£¥%]|USD|EUR|GBP|units?|years|days|\w+/\w+|-+")


@dataclass(frozen=True)
class Top:
    """The rows down to the data. `header` is None where `names` stands in for it."""

    header: int | None
    data: int
    value_columns: frozenset[int]


def is_value(cell: str) -> bool:
    return _VALUE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    gap = not cell or cell.lower() in GAP_WORDS or cell in SHEET_ERRORS
    return not gap and not is_value(cell)


def count_filled(row: Row) -> int:
    return len(row) - row.count("")


class Head:
    """A file's first rows. The last of them show what a row of data looks like."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = rows
        filled = [row for row in rows if any(row)]
        later = filled[len(filled) // 2 :][-20:]
        self.width = sorted(map(count_filled, later))[len(later) * 3 // 4]
        sample = [row for row in later if self.is_full(row)]
        columns = list(zip(*sample, strict=True))[:JUDGED_COLUMNS]
        self.value_columns = frozenset(
            at for at, cells in enumerate(columns) if _holds_values(cells)
        )
        self._bare = {
            at for at in self.value_columns if not any(map(_NAME_LIKE.fullmatch, columns[at]))
        }

    def is_full(self, row: Row) -> bool:
        """Titles fill few cells. A header may leave the one above the row numbers blank."""
        return count_filled(row) + (any(row) and not row[0] and self.width == 2) > self.width / 2

    def _is_name(self, row: Row, place: int) -> bool:
        """A word, or else '900 nm' or '2024-01' above bare numbers."""
        cell = row[place]
        return is_word(cell) or (place in self._bare and _NAME_LIKE.fullmatch(cell) is not None)

    def words(self, row: Row) -> int:
        """How many names stand where the data has numbers or dates."""
        return sum(self._is_name(row, place) for place in self.value_columns)

    def values(self, row: Row) -> int:
        return sum(is_value(row[at]) and not self._is_name(row, at) for at in self.value_columns)

    def is_data(self, row: Row) -> bool:
        plausible = self.is_full(row) and not is_detail(row)
        return plausible and not self.words(row) and self.values(row) > 0

    def starts_afresh(self, at: int) -> bool:
        """Whether a row names the columns after an empty row, so that all above it is a title."""
        row = self.rows[at]
        names = [row[place] for place in self.value_columns if place or row[0]]
        apart = at > 0 and not any(self.rows[at - 1]) and any(map(any, self.rows[at + 1 :]))
        named = bool(names) and all(map(is_word, names)) and not all(map(_UNIT.fullmatch, names))
        return apart and named and self.is_full(row)

    def is_naming(self, at: int) -> bool:
        row = self.rows[at]
        if not self.is_full(row):
            return False
        words, values = self.words(row), self.values(row)
        return (words >= values and (words > 0 or not values)) or self._counts_along(at)

    def _counts_along(self, at: int) -> bool:
        """Years and wavelengths are names too: they run in order, as the data does not."""
        steps = self._steps(self.rows[at])
        below = [self._steps(row) for row in self.rows[at + 1 : at + 6] if any(row)]
        if not steps or not below:
            return False
        if self.words(self.rows[at]) and _in_even_order(steps, 1):
            return True
        if _in_even_order(steps, 4) and not any(_in_even_order(row, 4) for row in below):
            return True
        return _are_consecutive(steps) and not any(map(_are_consecutive, below))

    def _steps(self, row: Row) -> list[float]:
        cells = (row[place].replace(",", ".") for place in sorted(self.value_columns))
        return [float(cell) for cell in cells if re.fullmatch(r"\d+(\.\d+)?", cell)]

    def is_units(self, row: Row) -> bool:
        """A row under the header that describes the columns."""
        if self.values(row) or not self.words(row):
            return any(row) and all(re.fullmatch(r":?[-=–]+:?|", cell) for cell in row)
        cells = [row[place] for place in self.value_columns if row[place]]
        return all(map(_UNIT.fullmatch, cells)) or len({*filter(is_word, cells)}) > 1


def _holds_values(cells: tuple[str, ...]) -> bool:
    values = sum(map(is_value, cells))
    return values == len(cells) or values >= max(1, sum(map(is_word, cells)))


def _in_even_order(numbers: list[float], fewest: int) -> bool:
    steps = [after - before for before, after in pairwise(numbers)]
    if len(steps) < fewest or not (min(steps) > 0 or max(steps) < 0):
        return False
    return len(steps) >= 12 or max(map(abs, steps)) < 1.1 * min(map(abs, steps))


def _are_consecutive(numbers: list[float]) -> bool:
    """Years, or the 0, 1, 2 that pandas writes over unnamed columns."""
    years = all(number.is_integer() and 1900 <= number <= 2100 for number in numbers)
    counting = len(numbers) > 2 and numbers == list(range(len(numbers)))
    return counting or (years and _in_even_order(numbers, 1))


def find_top(rows: list[Row], options: Reading, expected: list[str] | None) -> Top:
    """`expected` holds the names that a file of new rows should have."""
    head = Head(rows)
    if expected is not None:
        header = _row_with(rows, expected)
        if options.names and header is not None and head.is_data(rows[header]):
            header = None
        elif header is None and not options.names:
            header = next(at for at, row in enumerate(rows) if head.is_full(row))
    elif options.header_row:
        header = options.header_row - 1
        if header >= len(rows) or not any(rows[header]):
            raise InputError(f"row {header + 1} is empty. Count rows from 1.", "header_row")
    else:
        header = None if options.names else _find_header(head)
    if header is None:
        return Top(None, _first_data_row(head, options.names or []), head.value_columns)
    data = header + 1
    while data < len(rows) - 1 and (not any(rows[data]) or head.is_units(rows[data])):
        data += 1
    return Top(header, data, head.value_columns)


def _row_with(rows: list[Row], names: list[str]) -> int | None:
    keys = set(map(name_key, names))
    best, most = None, 0
    for at, row in enumerate(rows):
        if (held := len(keys.intersection(map(name_key, row)))) > most:
            best, most = at, held
        if most > max(2, len(keys) / 2):
            break
    return best


def _first_data_row(head: Head, names: list[str]) -> int:
    rows = head.rows
    fits = (at for at, row in enumerate(rows) if head.is_data(row) and not _overflows(row, head))
    named = _row_with(rows[:1], names) is not None and not head.value_columns
    start = next(fits, int(named))
    # A stray word does not make a row of data a title.
    while (
        start and head.is_full(above := rows[start - 1]) and head.values(above) > head.words(above)
    ):
        start -= 1
    return start


def _overflows(row: Row, head: Head) -> bool:
    return count_filled(row) > 2 * head.width


def _find_header(head: Head) -> int:
    rows = head.rows
    if not head.value_columns:
        return next(at for at, row in enumerate(rows) if head.is_full(row))
    candidates: list[int] = []
    for at in range(_after_details(head), len(rows)):
        if head.is_naming(at):
            candidates = [at] if head.starts_afresh(at) else [*candidates, at]
        elif head.is_data(rows[at]):
            break
    if not candidates:
        first = next(row for row in rows if head.is_full(row))
        raise InputError(
            f"the first row ({quoted(filter(None, first))}) looks like data, not a header. List "
            "the columns under `names` or, if it is the header, set `header_row`.",
            "names",
        )
    return max(candidates, key=lambda at: _breadth(rows[at]))


def _breadth(row: Row) -> int:
    """Column names are all different, as titles of groups and units are not."""
    return 0 if is_detail(row) else len({row[0], *filter(None, row[1:])})


def is_detail(row: Row) -> bool:
    """A comment, a code fence, or a pair such as 'Source:, survey'."""
    return bool(re.match(r"# (?!of )|```|sep=", row[0])) or (
        row[0].endswith(":") and not row[-1].endswith(":")
    )


def _after_details(head: Head) -> int:
    """Above a narrow table, pairs such as 'Exported, 2024-01-31' look like data."""
    for at, row in enumerate(head.rows[:15]):
        if head.starts_afresh(at) and row not in head.rows[:at]:
            return at
        if count_filled(row) > 2 or (any(row) and not is_word(row[0])):
            break
    return 0
