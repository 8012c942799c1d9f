"""Config lines, such as `split.group: street`. The audit writes them, and a study takes them."""

from collections.abc import Mapping
from typing import Any

import yaml

from foldwise.errors import InputError

WRITTEN = r"(``?)([\w.]+: .*?)\1(?=[. ,]|$)"


def written(lines: Mapping[str, Any]) -> str:
    """For a message: each in backticks, as it can be pasted into a study."""
    texts = [f"{key}: {_inline(value)}" for key, value in lines.items()]
    return " with ".join(f"``{text}``" if "`" in text else f"`{text}`" for text in texts)


def _inline(value: Any) -> str:
    listed = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=2**30)
    return listed.strip()[1:-1]


def nested(given: Mapping[Any, Any]) -> dict[Any, Any]:
    """With each dotted key moved into its section, where it adds to a list or a mapping."""
    settings = {key: value for key, value in given.items() if "." not in str(key)}
    for key, value in given.items():
        if "." in str(key):
            section, _, name = str(key).partition(".")
            if not isinstance(own := settings.get(section) or {}, dict):
                raise InputError(f"{section} holds no keys to add this one to.", str(key))
            settings[section] = (
                nested(own | {name: value}) if "." in name else _added(own, {name: value})
            )
    return settings


def _added(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _added(old.get(key), value) for key, value in new.items()}
    if isinstance(new, list) and new and old is not None:
        return [*old, *new] if isinstance(old, list) else [old, *new]
    return new
