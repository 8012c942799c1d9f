"""The error that users see without a traceback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A fault in the config or the data. `key` is the setting that it concerns, if any."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(f"{key}: {message}" if key else message)
        self.message = message
        self.key = key


@contextmanager
def concerning(key: str) -> Iterator[None]:
    """Place the errors raised inside under `key`."""
    try:
        yield
    except InputError as error:
        raise InputError(error.message, ".".join(filter(None, [key, error.key]))) from None


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    spellings = {option.casefold(): option for option in known}
    if nearest := get_close_matches(str(name).casefold(), spellings, n=1):
        return f"Did you mean '{spellings[nearest[0]]}'?"
    return f"Choose from: {listed(list(spellings.values()), 15)}."


def listed(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
