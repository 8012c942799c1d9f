"""Which folders are foldwise's to write in, and which source a study's folder was made for."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from foldwise.config.matching import loosely
from foldwise.errors import InputError
from foldwise.store.files import read_json, write_text
from foldwise.store.receipts import RECEIPTS

OWNER = f"{RECEIPTS}/owner"
OWN_LOG = re.compile(
    r"(split|audit|cross_validate|explain|figures|report|(fit|search|predict)-.+)\.log"
)


def require_ours(folder: Path, way_out: str) -> None:
    """It must be new, empty or a study's."""
    if file := next(filter(Path.is_file, [folder, *folder.parents]), None):
        raise InputError(f"{file} is a file. {way_out}")
    if (folder / RECEIPTS).is_dir() or any(
        OWN_LOG.fullmatch(one.name) for one in folder.glob("logs/*")
    ):
        return
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        if "roles" in read_json(folder / "data" / "split.json"):
            return
    if any(one.is_file() and one.name[0] != "." for one in folder.rglob("*")):
        raise InputError(f"{folder} holds other files, and was left as it is. {way_out}")


def identity(settings: dict[str, Any], root: Path) -> list[str]:
    """A study's source and target. A path under `root` is relative, so that a project can move."""
    data = settings["data"]
    source = data["url"] or data["sklearn"] or data["openml"] or "generated data"
    if data["path"] is not None:
        path, root = (root / Path(data["path"]).expanduser()).resolve(), root.resolve()
        source = path.relative_to(root) if path.is_relative_to(root) else path
    return [re.sub(r"(?<=://)[^/]*@", "", str(source)), loosely(settings["target"])]


def claim(folder: Path, owner: list[str]) -> None:
    write_text(folder / OWNER, json.dumps(owner))


def owner_of(folder: Path) -> list[str] | None:
    with suppress(OSError, ValueError):
        return list(json.loads((folder / OWNER).read_text(encoding="utf-8")))
    with suppress(
        OSError, ValueError, KeyError, TypeError, AttributeError
    ):  # format 1 has only this
        return identity(read_json(folder / "summary.json")["provenance"]["settings"], Path())
    return None


def name_for(owner: list[str], name: str, results: Path, target: str) -> str:
    """`name`, or the one that keeps this study apart from another that has it."""
    first = owner_of(results / name)
    if first == owner:
        return name
    for folder in sorted(results.glob(f"{name}-*")):
        if owner_of(folder) == owner:
            return folder.name
    if first is None:
        return name
    names = [target] * (first[0] == owner[0]) + [f"{name[:90]}-{at}" for at in range(2, 100_000)]
    return next(one for one in names if not (results / one).exists())
