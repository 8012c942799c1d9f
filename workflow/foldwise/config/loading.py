"""From the mapping that Snakemake holds to named, typed studies."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import Field, ValidationError

from foldwise.config.section import Section
from foldwise.config.settings import Name, Study
from foldwise.config.source import Source, file_stem
from foldwise.errors import InputError, suggest


class Config(Section):
    mirror: str | None = None
    studies: dict[Name, Study] = Field(min_length=1)

    @property
    def mirror_folder(self) -> Path | None:
        folder = self.mirror or os.environ.get("FOLDWISE_MIRROR")
        return Path(folder).expanduser() if folder else None


def names_a_study(given: Mapping[str, Any]) -> bool:
    return any(key != "mirror" for key in given)


def load_config(given: Mapping[str, Any]) -> Config:
    """Either `studies`, or the keys of one study, which is then named after its data."""
    try:
        if "studies" in given or not given.keys() & Study.model_fields:
            return Config.model_validate(_without_strays(given))
        study = {key: value for key, value in given.items() if key != "mirror"}
        name = _name_after(Study.model_validate(study).data)
        return Config.model_validate({"mirror": given.get("mirror"), "studies": {name: study}})
    except ValidationError as invalid:
        raise _first_fault(invalid) from None


def _without_strays(given: Mapping[str, Any]) -> dict[str, Any]:
    for key in given:
        if key in Study.model_fields:
            raise InputError("beside `studies`, this key belongs inside a study.", key)
        if key not in Config.model_fields:
            known = [*Config.model_fields, *Study.model_fields]
            raise InputError(f"unknown key. {suggest(key, known)}", str(key))
    return dict(given)


def _name_after(source: Source) -> str:
    if source.url:
        return file_stem(unquote(urlsplit(source.url).path))
    if source.openml:
        return f"openml_{source.openml}"
    return file_stem(source.path or source.sklearn or "generated")


def _first_fault(invalid: ValidationError) -> InputError:
    fault = invalid.errors()[0]
    keys = [str(key) for key in fault["loc"] if key != "[key]"]
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return InputError(cause.message, ".".join(filter(None, [*keys, cause.key])))
    if fault["type"] == "missing":
        message = "this key is required."
    elif fault["type"] in ("model_type", "dict_type"):
        message = f"expected keys with values, such as {{key: value}}, not {fault['input']!r}."
    elif isinstance(fault["input"], bool):
        message = "YAML read this as true or false. Put it in quotes if it is a name."
    else:
        message = f"{fault['msg'].replace('Input should', 'should')}, not {fault['input']!r}."
    return InputError(message, ".".join(keys))
