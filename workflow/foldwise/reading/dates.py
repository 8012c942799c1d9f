"""Dates in their usual spellings, under either order of day and month."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.reading.cells import Cells, as_str, matches
from foldwise.reading.clocks import seconds_of

MOMENT = "datetime64[us]"
SERIAL_DAYS = (10_000, 80_000)  # a spreadsheet's numbers for 1927 to 2119
COMPACT_DAYS = (19000101, 21001231)
LANGUAGES = "en en_GB de de_AT fr es it pt nl sv da nb fi pl cs ro ru el tr"

# Narrow enough to leave out version numbers such as 1.2.10, and ranges such as 10-12.
DATE_SHAPE = (
    r"(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\. ?\d\d?\. ?\d{4}"
    r"|\d\d\.\d\d\.\d\d|\d{4}[-/]\d\d$|\d\d?/\d{4}$|\d{8}T\d+|\d{4}年\d\d?月\d\d?日)($|[ T,Z+])"
    r"|^([\pL-]+\.?,? )?(\d{1,4}\pL{0,2}[-/. ]*(de |of )?\pL{3,12}[-/., ]*(de )?\d\d"
    r"|\pL{3,12}(\.?[-/]\d\d|[-/., ]*(de )?\d{4}|[-/. ]+\d\d?\pL{0,2}[-/., ]+\d\d))"
    r"|^\d\d?-\pL{3,5}\.?$|^\d{4}[- ]?(q[1-4]|\pL{3,12})$|^q[1-4][- /]\d{4}$"
)
SHORT_YEAR = r"^(\d\d?[-/. ](\d\d?|\pL+)[-/. ]|\pL+-)\d\d($|[ T])"
NUMBER_AND_MONTH = r"^\d\d?-\pL+\.?$"  # a day, or a year
_PARTS = (
    r"^(?P<day>.*?\d.*?)(?:(?:,? +(?:at )?|t)(?P<clock>(?:\d\d?[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?"
    r"|\d{6})"
    r"(?: ?[ap]m)?) ?(?:z|utc|gmt)?(?P<zone>[+-]\d\d(?::?\d\d)?)?)?$"
)
_SETTLED = ("%Y %m %d", "%d m%m %Y", "m%m %d %Y", "%Y m%m %d", "%d m%m %y", "m%m %d %y")
_MONTHS = ("m%m %Y", "%Y m%m", "m%m %y", "%Y %m", "%m %Y")


@dataclass
class Dates:
    """The moment that each distinct spelling means under either order; NaT where none."""

    by_day: np.ndarray
    by_month: np.ndarray
    zoned: bool = False

    def values(self, day_first: bool | None) -> np.ndarray:
        return self.by_day if day_first else self.by_month

    @property
    def read(self) -> np.ndarray:
        return ~np.isnat(self.by_day) | ~np.isnat(self.by_month)

    @property
    def doubts(self) -> np.ndarray:
        return (self.by_day < self.by_month) | (self.by_day > self.by_month)

    def needs(self, day_first: bool) -> np.ndarray:
        """Which spellings read in this order only."""
        return self.read & np.isnat(self.values(not day_first))

    @property
    def order(self) -> bool | None:
        """Whether the day is first, as far as the column itself shows."""
        lead = self.needs(True).sum() - self.needs(False).sum()
        return bool(lead > 0) if lead else None


def read_dates(cells: Cells) -> Dates:
    words = pc.if_else(cells.gaps, None, cells.words)
    with suppress(ValueError):
        pc.cast(words[:16], pa.timestamp("us"))  # a cast that fails on every cell is slow
        moments = pc.cast(words, pa.timestamp("us")).to_numpy(zero_copy_only=False)
        return Dates(moments, moments)
    shaped = pc.utf8_lower(pc.if_else(matches(words, DATE_SHAPE), words, None))
    day, clock, zone = pc.extract_regex(shaped, _PARTS).flatten()
    clock = pc.replace_substring_regex(clock, r"^(\d\d?)[:.]?(\d\d)(?:[:.]?(\d\d))?", r"\1:\2:\3")
    zone = pc.replace_substring_regex(zone, r"^\+?(-?\d\d):?(\d\d)?$", r"\1:\2:")
    time = _duration(_seconds(clock) - _seconds(zone))
    codes, distinct = pd.factorize(as_str(day), use_na_sentinel=False)
    days = pd.Series(distinct).map(_plainly, na_action="ignore").astype("str")
    by_day = _parse(days, ("%d %m %Y", "%d %m %y", *_SETTLED, *_MONTHS))
    by_day = np.where(np.isnat(by_day), _parse(days + " 2000", ["%d m%m %Y"]), by_day)
    by_month = _parse(days, ("%m %d %Y", "%m %d %y", *_SETTLED, *_MONTHS, "%y m%m"))
    return Dates(by_day[codes] + time, by_month[codes] + time, bool(matches(zone, "[1-9]").any()))


def are_codes(cells: Cells) -> bool:
    """PRO-12 and PRO-13 are no Decembers, though Czech writes one so."""
    words = pd.Series(as_str(cells.words))[~cells.gaps][:200].str.lower()
    names = words.str.extract(r"^([^\W\d]+)\W*\d+$", expand=False).unique()
    return len(names) == 1 and pd.notna(names[0]) and names[0] not in _months("en")


def _seconds(clock: pa.Array) -> np.ndarray:
    """Of a clock whose last parts may be empty."""
    for empty, filled in (("^$", "0:00"), ("::", ":00:"), (r":($| ?[ap]m)", r":00\1")):
        clock = pc.replace_substring_regex(clock, empty, filled)
    return seconds_of(clock)


def _plainly(day: str) -> str:
    """Its numbers, and its month as m1 to m12. A weekday and the words between are left out."""
    day = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", day)
    parts = re.findall(r"q[1-4]|[^\W\d]+|\d+", day)
    named = [at for at, part in enumerate(parts) if not part.isdigit() and _month(part)][-1:]
    if not named and any(len(part) > 2 and not part.isdigit() for part in parts[1:] or parts):
        return ""
    kept = (
        f"m{_month(one)}" if at in named else one
        for at, one in enumerate(parts)
        if at in named or one.isdigit()
    )
    return " ".join(kept)


def _month(word: str) -> int | None:
    if re.fullmatch("q[1-4]", word):
        return 3 * int(word[1]) - 2
    return _months("en").get(word) or _months(LANGUAGES).get(word) if len(word) > 2 else None


@cache
def _months(languages: str) -> dict[str, int]:
    """By name, abbreviation and first three letters, where that means one month only."""
    from babel import Locale

    meanings: dict[str, set[int]] = {}
    for forms in (
        forms for one in languages.split() for forms in Locale.parse(one).months.values()
    ):
        for number, name in (*forms["wide"].items(), *forms["abbreviated"].items()):
            bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
            for spelling in (name, bare):
                meanings.setdefault(spelling.lower().strip("."), set()).add(number)
    starts: dict[str, set[int]] = {"mrz": {3}, "sept": {9}}  # as Windows and people write them
    for name, numbers in meanings.items():
        starts.setdefault(name[:3], set()).update(numbers)
    return {
        name: min(numbers) for name, numbers in (starts | meanings).items() if len(numbers) == 1
    }


def _parse(days: pd.Series, layouts: Iterable[str]) -> np.ndarray:
    """Each by the first layout that fits it."""
    moments = np.full(len(days), "NaT", MOMENT)
    for layout in layouts:
        if (left := np.isnat(moments) & days.notna()).any():
            moments[left] = pd.to_datetime(days[left], format=layout, errors="coerce").to_numpy(
                MOMENT
            )
    return moments


def _duration(seconds: np.ndarray) -> np.ndarray:
    return np.rint(seconds * 1e6).astype("timedelta64[us]")


def from_numbers(values: np.ndarray) -> np.ndarray:
    """The dates behind numbers such as 20240131, or a spreadsheet's 45322."""
    serial = np.where((values >= SERIAL_DAYS[0]) & (values <= SERIAL_DAYS[1]), values, np.nan)
    moments = np.datetime64("1899-12-30", "us") + _duration(np.rint(serial * 86_400))
    values = np.where(
        (values < 10**6) & (values % 1 == 0), 100 * values + 1, values
    )  # 202401 is a month
    compact = (values >= COMPACT_DAYS[0]) & (values <= COMPACT_DAYS[1]) & (values % 1 == 0)
    moments[compact] = _parse(pd.Series(values[compact].astype(int), dtype="str"), ["%Y%m%d"])
    return moments
