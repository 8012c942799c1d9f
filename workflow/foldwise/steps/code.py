"""Digests of code: of a script with all that it imports from foldwise, and of a user's module."""

import hashlib
import json
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import PackageNotFoundError
from pathlib import Path
from typing import Any

from foldwise.sources.location import file_sha256
from foldwise.store.versions import version_of

PACKAGE = Path(__file__).parents[1]
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parent
SCRIPTS = WORKFLOW / "scripts"
# Every Snakemake call reads the imports, and parsing the files would take ten times as long.
IMPORT = re.compile(rb"from (foldwise[\w.]*) import (\([^)]*\)|.*)")
# The first only names the API. A job gets the lines of the second that it uses with its settings.
NOT_CODE = ("foldwise", "foldwise.config.catalog")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


@cache
def code_digest(script: str, modules: tuple[str, ...] = ()) -> str:
    return digest(sorted(_scan(path)[0] for path in source_files(script, modules)))


def source_files(script: str, modules: Iterable[str] = ()) -> set[str]:
    """The script, and what it and `modules` import, even inside a function."""
    found: set[str] = set()
    waiting = [str(SCRIPTS / f"{script}.py"), *(path for one in modules for path in _files_of(one))]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += _scan(path)[1]
    return found


@cache
def _scan(path: str) -> tuple[str, set[str]]:
    """A file's hash, and the files that it imports itself."""
    source = Path(path).read_bytes()
    imported: set[str] = set()
    for module, names in IMPORT.findall(source):
        home = module.decode()
        imported |= _files_of(home)
        if "__init__.py" in _entries(home):  # then a name may be a module too
            for name in re.findall(r"\w+", names.decode()):
                imported |= _files_of(f"{home}.{name}")
    return hashlib.sha256(source).hexdigest(), imported


@cache
def _files_of(module: str) -> frozenset[str]:
    """A module and the packages above it. A package comes with its files that are not Python."""
    parent, _, name = module.rpartition(".")
    if module in NOT_CODE:
        return frozenset()
    if f"{name}.py" in _entries(parent):
        return _files_of(parent) | {f"{_folder(module)}.py"}
    own = [one for one in _entries(module) if re.fullmatch(r"__init__\.py|\w+\.(?!py$)\w+", one)]
    return _files_of(parent) | {f"{_folder(module)}/{one}" for one in own}


def _folder(module: str) -> str:
    return f"{PACKAGE.parent}/{module.replace('.', '/')}"


@cache
def _entries(package: str) -> list[str]:
    folder = Path(_folder(package))
    return [entry.name for entry in folder.iterdir()] if folder.is_dir() else []


def provider_digest(name: str) -> str | None:
    """The version of the library that a dotted name is from, or else the user's module's code."""
    top = name.replace(":", ".").partition(".")[0]
    if top == "sklearn" or not (spec := PathFinder.find_spec(top, [*sys.path, str(Path.cwd())])):
        return None
    home = Path(spec.origin) if spec.origin else None
    if home and "site-packages" in home.parts:
        try:
            return version_of(top)
        except PackageNotFoundError:
            pass
    if spec.submodule_search_locations:
        files = Path(next(iter(spec.submodule_search_locations))).glob("**/*.py")
        return digest([file_sha256(path) for path in sorted(files) if path.is_file()])
    return file_sha256(home) if home else None
