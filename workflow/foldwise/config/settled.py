"""The audit's questions that the user has answered, each as `kind` or `kind:column`."""

from typing import Annotated, Any

from pydantic import BeforeValidator

from foldwise.config.matching import loosely
from foldwise.errors import InputError, suggest

KINDS = (
    *("leak", "group", "time", "near", "duplicates", "identifier"),
    *("marker", "wild", "bounds", "weight", "typed", "layout"),
)


def _answer(given: Any) -> str:
    if isinstance(given, dict) and len(given) == 1:  # YAML's reading of `leak: motor`
        given = ":".join(map(str, *given.items()))
    kind, _, column = (part.strip() for part in str(given).partition(":"))
    if (kind := kind.casefold()) not in KINDS:
        raise InputError(f"no question of the kind '{kind}'. {suggest(kind, KINDS)}")
    if kind == "leak" and not column:
        raise InputError("a leak is settled for one column at a time: write leak:COLUMN.")
    return answer_to(kind, column)


Answer = Annotated[str, BeforeValidator(_answer)]


def answer_to(kind: str, column: str) -> str:
    return f"{kind}:{column}" if column else kind


def settles(answers: list[str], kind: str, column: str) -> bool:
    """A question on several columns lists them with commas, and any one of them names it."""
    named = {loosely(answer_to(kind, one)) for one in ("", column, *column.split(", "))}
    return not named.isdisjoint(map(loosely, answers))
