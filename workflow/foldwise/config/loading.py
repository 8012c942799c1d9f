"""From the mapping that Snakemake holds to named, typed studies."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import Field, PrivateAttr, ValidationError

from foldwise.config.matching import loosely
from foldwise.config.section import Section
from foldwise.config.settings import Name, Study
from foldwise.config.size import require_small
from foldwise.config.source import Source, file_stem, folder_name
from foldwise.errors import InputError, suggest, under_key


class Config(Section):
    mirror: str | None = None
    studies: dict[Name, Study] = Field(min_length=1)
    _written_as: dict[str, str] = PrivateAttr(default_factory=dict)

    def key_of(self, study: str) -> str:
        """Where a study's settings stand in the config. Those of several targets share a place."""
        return f"studies.{self._written_as[study]}"

    @property
    def mirror_folder(self) -> Path | None:
        folder = self.mirror or os.environ.get("FOLDWISE_MIRROR")
        return Path(folder).expanduser() if folder else None


def names_a_study(given: Mapping[str, Any]) -> bool:
    return any(key != "mirror" for key in given)


def load_config(given: Mapping[str, Any]) -> Config:
    """Either `studies`, or the keys of one study, which is then named after its data."""
    require_small(given)
    if "studies" in given or not given.keys() & Study.model_fields:
        settings = _without_strays(given)
    else:
        study = {key: value for key, value in given.items() if key != "mirror"}
        with _as_input_error():
            name = _name_after(Study.model_validate(_by_target(study)[0]).data)
        settings = {"mirror": given.get("mirror"), "studies": {name: study}}
    if not isinstance(written := settings.get("studies"), dict):
        with _as_input_error():
            return Config.model_validate(settings)
    studies: dict[str, Study] = {}
    written_as = {}
    for name, study in written.items():
        with under_key(f"studies.{name}"):
            each = _by_target(study)
        for one in each:
            with _as_input_error():
                [(label, loaded)] = Config.model_validate({"studies": {name: one}}).studies.items()
            label = label if one is study else folder_name(f"{label}-{loaded.target}")
            if label in studies:
                raise InputError(
                    f"two studies would be called '{label}'. Rename one.", f"studies.{name}"
                )
            studies[label], written_as[label] = loaded, str(name)
    with _as_input_error():
        config = Config.model_validate(settings | {"studies": studies})
    config._written_as = written_as
    return config


def _by_target(study: Any) -> list[Any]:
    """A study for each of a list of targets, or else the study itself."""
    if not isinstance(study, dict) or not isinstance(targets := study.get("target"), list | tuple):
        return [study]
    if not targets or len({loosely(str(target)) for target in targets}) < len(targets):
        raise InputError("list at least one column, and each only once.", "target")
    others = study.get("other_targets") or []
    others = list(others) if isinstance(others, list | tuple) else [others]
    return [
        study
        | {"target": target, "other_targets": [*others, *(one for one in targets if one != target)]}
        for target in targets
    ]


@contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except ValidationError as invalid:
        raise _first_fault(invalid) from None


def _without_strays(given: Mapping[str, Any]) -> dict[str, Any]:
    for key in given:
        if str(key).partition(".")[0] in Study.model_fields:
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
