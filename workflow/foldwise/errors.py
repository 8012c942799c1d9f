"""The errors that users see without a traceback."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import NoReturn

from foldwise.wording import joined


def presentable(message: str) -> str:
    """With no terminal codes, and with what it quotes of a user's text cut short."""
    message = re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", message)
    message = re.sub(
        r"(?<!\w)'([^']*)'",
        lambda cell: cell[0] if len(cell[1]) < 200 else f"'{cell[1][:80]}...'",
        message,
    )
    return message if len(message) < 2000 else f"{message[:1000]} ... {message[-300:]}"


class InputError(ValueError):
    """A fault in the config or the data.

    `key` is the setting that it concerns, if any, and `origin` the config file that holds it.
    """

    def __init__(self, message: str, key: str = "", origin: str = "") -> None:
        message, key = presentable(message), presentable(key[:200])
        super().__init__(f"{key}: {message}" if key else message)
        self.message = message
        self.key = key
        self.origin = origin


class JobError(RuntimeError):
    """A job crashed, or raised something other than an `InputError`."""


class JobLostError(JobError):
    """A job's own process ended before the job did."""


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
    if nearest := get_close_matches(str(name)[:200].casefold(), spellings, n=1):
        return f"Did you mean '{spellings[nearest[0]]}'?"
    return f"Choose from: {joined(spellings.values(), 16, last=', ')}."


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
