"""What may stand beside a number: a currency, a word for its size, and a unit."""

import re

CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪₫฿¢]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|Rs\.?|kr\.?"
# These may touch their number. After a space, any word is a unit.
UNITS = (
    r"[kmµμ]?g|[kcmnµμ]?m[23²³]?|[mk]?[lL]|m?s|sec|min|h|hrs?|yrs?|lbs?|oz|ft[2²]?|sqft|mi|mph|"
    r"km/h|m/s|cc|CC|b?hp|[kM]Wh?|[khM]Pa|[kMG]?Hz|[kKMGT]B|ppm|°[CF]?"
)
CLOCK, SHORT_CLOCK = "h:mm:ss", "h:mm"
SECONDS_IN = {CLOCK: 1, SHORT_CLOCK: 1, "ms": 0.001} | {
    name: seconds
    for names, seconds in (
        ("s sec second", 1),
        ("min minute", 60),
        ("h hr hour", 3600),
        ("day", 86400),
    )
    for name in names.split()
}
_SIZES = {
    "k|thousands?|tsd|tausend": 1e3,
    "万": 1e4,
    "lakhs?|lacs?": 1e5,
    "mn|mio|mln|mill|millions?|millionen|mill[oó]n|millones|milion[ei]": 1e6,
    "crores?|cr": 1e7,
    "億|亿": 1e8,
    "bn|bln|billions?|mrd|mld|miliard[io]|milliard(s|en?)?": 1e9,
    "trillions?|trn": 1e12,
}
SIZES = "|".join(_SIZES)
# Each is also a unit, so it needs a currency or, if it is a capital, to touch its number.
SIZE_LETTERS = {"K": 1e3, "M": 1e6, "B": 1e9}
_SIZES_OF_MONEY = SIZE_LETTERS | {"L": 1e5, "MM": 1e6, "T": 1e12, "TN": 1e12}


def size_and_unit(before: str, after: str) -> tuple[float, str]:
    """From what stands before and after a number. The size is NaN if that makes no sense."""
    word, rest = re.fullmatch(r" ?([^\W\d_]*)\.? ?(.*)", after).groups()  # type: ignore[union-attr]
    size = next((size for words, size in _SIZES.items() if re.fullmatch(words, word.lower())), 1.0)
    if re.fullmatch(CURRENCY, before or rest):
        size = _SIZES_OF_MONEY.get(word.upper(), size)
    elif not after.startswith(" "):
        size = SIZE_LETTERS.get(word, size)
    if (after == " K" and not before) or word == "CR":  # kelvin, and a bank's credit
        size = 1
    unit = rest if size > 1 else after.strip()
    if before:
        sound = not unit or re.fullmatch(rf"{CURRENCY}|(/|per ).+", unit)
        return size if sound else float("nan"), before
    named = (size > 1 or after.startswith(" ")) and re.fullmatch(r"[^\W\d][\w/²³. ]*", unit)
    sound = named or re.fullmatch(rf"|{CURRENCY}|[%‰]|{UNITS}", unit)
    return size if sound and unit.count(" ") < 2 else float("nan"), unit


def key_of(unit: str) -> str:
    """The same for kg and Kg, and for day and days."""
    return unit.lower() if unit in SECONDS_IN or len(unit) < 3 else unit.lower().removesuffix("s")


def factor(unit: str, wanted: str) -> float:
    """What turns a number in this unit into one in the `wanted` units; NaN if nothing does."""
    keys = [key_of(one) for one in wanted.split(", ")]
    if not unit or key_of(unit) in keys:
        return 1
    if keys[0] in SECONDS_IN:
        return (SECONDS_IN | {"m": 60}).get(key_of(unit), float("nan")) / SECONDS_IN[keys[0]]
    return 1 if not wanted and re.fullmatch(rf"{CURRENCY}|%", unit) else float("nan")
