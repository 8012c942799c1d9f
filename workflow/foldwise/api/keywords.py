"""From `compare`'s arguments to a study's settings, as a config would give them."""

import datetime
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from foldwise.api.objects import is_estimator, pickle_estimator
from foldwise.config.loading import Config, load_config
from foldwise.config.size import require_small
from foldwise.errors import InputError, under_key

FRAME_NAME = "DataFrame"


def config_of(source: Any, keywords: dict[str, Any]) -> Config:
    """With a `source`, the keyword `data` holds the options for reading it."""
    if "studies" in keywords:
        raise InputError("`compare` runs one study. Give its keys as keywords.", "studies")
    require_small(keywords)
    pickles: dict[str, bytes] = {}
    settings = keywords | {"data": _data(source, keywords.get("data", {}))}
    if "models" in keywords:
        settings["models"] = _named(keywords["models"], pickles)
    config = load_config(_plain(settings, ""))
    for study in config.studies.values():
        for model in study.models.values():
            model.attach(pickles.get(model.estimator or "", b""))
    return config


def _data(source: Any, options: Any) -> dict[str, Any]:
    if not isinstance(options, Mapping):
        raise InputError(
            "the table is given twice. Keep this key for options such as sheet.", "data"
        )
    if isinstance(source, pd.DataFrame):
        return {"path": FRAME_NAME, "keep_types": True, **options}
    if isinstance(source, str | os.PathLike):
        return {"url" if "://" in str(source) else "path": source, **options}
    if isinstance(source, Mapping):
        return {**source, **options}
    raise InputError(f"give a DataFrame, a path or a URL, not {type(source).__name__}.", "data")


def _named(models: Any, pickles: dict[str, bytes]) -> Any:
    """The models, with each estimator object replaced by a name."""
    if is_estimator(models) or isinstance(models, list | tuple):
        entries, models = [models] if is_estimator(models) else models, {}
        for entry in entries:
            if not is_estimator(entry) and not isinstance(entry, str):
                raise InputError(f"list families or estimators, not {entry!r}.", "models")
            kind = entry if isinstance(entry, type) else type(entry)
            name = entry if isinstance(entry, str) else kind.__name__
            if models.get(name) is not None:
                raise InputError(
                    f"two are called {name}. Name them: {{'a': ..., 'b': ...}}.", "models"
                )
            models[name] = None if isinstance(entry, str) else entry
    if not isinstance(models, Mapping):
        return models
    named = {}
    for name, settings in models.items():
        if is_estimator(settings):
            settings = {"family": "custom", "estimator": settings}
        if isinstance(settings, Mapping) and is_estimator(settings.get("estimator")):
            with under_key(f"models.{name}.estimator"):
                label, pickled = pickle_estimator(settings["estimator"])
            pickles[label], settings = pickled, {"family": "custom", **settings, "estimator": label}
        named[name] = settings
    return named


def _plain(value: Any, key: str) -> Any:
    """Only what JSON can hold, since the summary records every setting."""
    if isinstance(value, Mapping):
        return {
            _plain(name, key): _plain(one, f"{key}.{name}".lstrip("."))
            for name, one in value.items()
        }
    if isinstance(value, list | tuple | range | np.ndarray | pd.Index | pd.Series):
        return [_plain(one, key) for one in value]
    if isinstance(value, set | frozenset):
        return sorted((_plain(one, key) for one in value), key=repr)
    if isinstance(value, np.generic):
        return _plain(value.item(), key)
    if isinstance(value, os.PathLike | datetime.date):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(
        f"a setting is text or a number, not {type(value).__name__}. An estimator's other "
        "parameters belong in the object itself.",
        key,
    )
