"""Column names: made unique when a table is read, and found again in other tables."""

import re
from collections.abc import Iterable, Sequence

from foldwise.config.matching import loosely
from foldwise.reading.cells import tidy


def name_key(name: str) -> str:
    """What stays of a name when spaces and letter case are set aside."""
    return loosely(tidy(name))


def is_unnamed(name: str) -> bool:
    """Whether a header cell is blank, or what pandas puts in place of a blank one."""
    return not name or re.fullmatch(r"Unnamed: \d+", name) is not None


def unique_names(header: Iterable[object]) -> list[str]:
    """Tidy names: blank ones become column_1, column_2, and a second x becomes x_2."""
    written = [tidy(str(cell)) for cell in header]
    taken = set(written)
    last_number: dict[str, int] = {}
    names = []
    for name in written:
        if name and name not in last_number:
            last_number[name] = 1
            names.append(name)
            continue
        number = last_number.get(name, 0) + 1
        while (numbered := f"{name or 'column'}_{number}") in taken:
            number += 1
        last_number[name] = number
        taken.add(numbered)
        names.append(numbered)
    return names


def locate(wanted: Sequence[str], header: Iterable[object]) -> dict[str, int]:
    """The position in `header` of each wanted name that it holds, however it is spelled."""
    written = [str(cell) for cell in header]
    found: dict[str, int] = {}
    for spell in (list, unique_names, _keys, _keys_before_pandas):
        claimed = set(found.values())
        spellings = reversed(list(enumerate(spell(written))))
        free = {name: place for place, name in spellings if place not in claimed}
        for name in wanted:
            key = name if spell in (list, unique_names) else name_key(name)
            if name not in found and key in free:
                found[name] = free.pop(key)
        if len(found) == len(wanted):
            break
    return found


def _keys(header: list[str]) -> list[str]:
    return [name_key(name) for name in unique_names(header)]


def _keys_before_pandas(header: list[str]) -> list[str]:
    """pandas.read_csv calls a blank name 'Unnamed: 0', and a second x 'x.1'."""
    names = set(header)
    stems = [re.sub(r"\.\d+$", "", name) for name in header]
    written = [stem if stem in names else name for name, stem in zip(header, stems, strict=True)]
    return _keys(["" if is_unnamed(name) else name for name in written])
