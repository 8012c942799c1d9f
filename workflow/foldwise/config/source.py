"""The `data` section: where a table comes from and how to read it."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from foldwise.config.section import Column, OneOrMore, Section
from foldwise.errors import InputError

SOURCE_KEYS = ("path", "url", "sklearn", "openml", "generate")


class Span(Section):
    start: float = Field(alias="from")
    stop: float = Field(alias="to")


class Generate(Section):
    """Evenly spaced x, and y as an expression of it plus normal noise."""

    y: str
    x: Span
    rows: int = Field(100, ge=2, le=10_000_000)
    noise: float = Field(1.0, ge=0)
    seed: int = Field(1, ge=0, lt=2**32)


def _text_encoding(name: str) -> str:
    try:
        b"0000".decode(name, "ignore")
    except (LookupError, ValueError):
        raise InputError(f"'{name}' is not known. Try utf-8 or cp1252.") from None
    return name


class Reading(Section):
    """What a file cannot say about itself."""

    sheet: str | None = None
    names: list[Column] | None = None
    missing: Annotated[list[str], OneOrMore] = Field(default_factory=list)
    day_first: bool | None = None
    encoding: Annotated[str, AfterValidator(_text_encoding)] | None = None
    separator: Annotated[str, StringConstraints(pattern=r"^[\t -!#-~]$")] | None = None
    decimal: Literal[".", ","] | None = None
    header_row: int | None = Field(None, ge=1)
    types: dict[Column, Literal["number", "text", "date"]] = Field(default_factory=dict)
    case_sensitive: bool = False
    keep_types: bool = False


class Source(Reading):
    path: str | None = None
    url: str | None = None
    sklearn: str | None = None
    openml: int | None = Field(None, ge=1)
    generate: Generate | None = None
    sha256: Annotated[str, StringConstraints(to_lower=True, pattern="^[0-9a-fA-F]{64}$")] | None = (
        None
    )

    @classmethod
    def expand(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"url" if "://" in given else "path": given}
        return given

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if sum(getattr(self, key) is not None for key in SOURCE_KEYS) != 1:
            raise InputError(f"give exactly one of {', '.join(SOURCE_KEYS)}.")
        return self


def file_stem(path: str) -> str:
    """`houses` for data/houses.csv.gz, made safe to use as a name under results/."""
    name = re.sub(r"\.(gz|zip)$", "", PurePosixPath(path).name, flags=re.IGNORECASE)
    return folder_name(PurePosixPath(name).stem)


def folder_name(text: str) -> str:
    return re.sub(r"[^\w .,()+-]", "_", text)[:100].lstrip(" .,()+-").rstrip(" .,(+-") or "data"
