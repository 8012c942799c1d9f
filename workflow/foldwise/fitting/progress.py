"""Say how far a long loop has come."""

from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")
PAUSE_SECONDS = 0.5


def tracked(
    items: Iterable[Item], total: int, label: str, say: Callable[[str], None]
) -> Iterator[Item]:
    said = monotonic()
    for done, item in enumerate(items, start=1):
        if monotonic() - said >= PAUSE_SECONDS:
            say(f"{label} {done}/{total}")
            said = monotonic()
        yield item
