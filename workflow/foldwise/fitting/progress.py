"""A line now and then while a long search runs. Jobs share the terminal, so no bar is drawn."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")
FIRST_AFTER_SECONDS = 2.0


def tracked(items: Iterable[Item], total: int, label: str) -> Iterator[Item]:
    start, due = monotonic(), FIRST_AFTER_SECONDS
    for done, item in enumerate(items, start=1):
        if (elapsed := monotonic() - start) >= due and done < total:
            left = elapsed * (total - done) / done
            print(f"{label}: {done} of {total} done, about {left:.0f} s left", file=sys.stderr)
            due = elapsed + min(max(FIRST_AFTER_SECONDS, elapsed / 2), 30)
        yield item
