"""Numbers, lists and names, as every message and page writes them."""

import math
import re
from collections.abc import Iterable
from functools import cache

MINUS = "−"
NOTHING = "–"


def number(value: float | None, digits: int = 3, padded: bool = False) -> str:
    """To so many significant digits, `padded` with zeros. Nothing is rounded to tens."""
    if value is None or math.isnan(value):
        return NOTHING
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    if 10**digits - 0.5 <= abs(value) < 1e12:
        return f"{value:z,.0f}".replace("-", MINUS)
    mantissa, _, exponent = f"{value:z{'#' * padded},.{digits}g}".partition("e")
    mantissa = mantissa.rstrip(".")
    return (f"{mantissa}e{int(exponent)}" if exponent else mantissa).replace("-", MINUS)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def joined(names: Iterable[str], most: int = 8, last: str = " and ") -> str:
    """a, b and c. Of too many, the last are only counted."""
    shown = [name[:200] for name in names]
    if len(shown) > most:
        shown, last = [*shown[: most - 1], f"{len(shown) - most + 1:,} more"], " and "
    return last.join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


@cache
def words(name: str) -> tuple[str, ...]:
    """`customerID`, `customer_id` and `Customer Id 2` all give ("customer", "id")."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    return tuple(re.findall(r"[^\W\d_]+|#", spaced.casefold()))
