"""Pieces of the audit's sentences."""

from collections.abc import Sequence

MOST_LISTED = 8


def listing(names: Sequence[str]) -> str:
    """'a', 'b' and 'c'"""
    shown = [f"'{name}'" for name in names[:MOST_LISTED]]
    if len(names) > MOST_LISTED:
        shown.append(f"{len(names) - MOST_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def percent(share: float) -> str:
    """A share that is never rounded to none or to all."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def training_rows(count: int) -> str:
    return f"{count:,} training row{'' if count == 1 else 's'}"


def figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
