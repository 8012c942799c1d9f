"""Pieces of the audit's sentences."""

from collections.abc import Sequence

from foldwise.wording import joined


def listing(names: Sequence[str]) -> str:
    return joined((f"'{name}'" for name in names), 9)


def percent(share: float) -> str:
    """A share that is never rounded to none or to all."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
