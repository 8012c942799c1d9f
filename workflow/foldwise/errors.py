"""The errors that users see without a traceback."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NoReturn


class InputError(ValueError):
    """A fault in the config or the data.

    `key` is the setting that it concerns, if any, and `origin` the config file that holds it.
    """

    def __init__(self, message: str, key: str = "", origin: str = "") -> None:
        super().__init__(f"{key}: {message}" if key else message)
        self.message = message
        self.key = key
        self.origin = origin


class JobError(RuntimeError):
    """A job crashed, or raised something other than an `InputError`."""


@contextmanager
def under_key(key: str, origin: str = "") -> Iterator[None]:
    """Place the errors raised inside under `key`."""
    try:
        yield
    except InputError as error:
        whole = ".".join(filter(None, [key, error.key]))
        raise InputError(error.message, whole, origin or error.origin) from None


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    spellings = {option.casefold(): option for option in known}
    if nearest := get_close_matches(str(name).casefold(), spellings, n=1):
        return f"Did you mean '{spellings[nearest[0]]}'?"
    return f"Choose from: {listed(list(spellings.values()), 15)}."


def listed(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


@contextmanager
def exiting_on_faults(leave: Callable[[str], NoReturn] = sys.exit) -> Iterator[None]:
    """End with one message and no traceback if the input, the disk or a job is at fault."""
    try:
        yield
    except InputError as error:
        leave(f"{error.origin or 'foldwise'}: {error}")
    except JobError as error:
        leave(f"foldwise: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        leave(f"foldwise: {place}{error.strerror or error}. Put that right and run again.")
