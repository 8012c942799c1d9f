"""Where a source's file is, or will be. Every Snakemake call imports this, so it stays light."""

import hashlib
import re
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from foldwise.config.source import SOURCE_KEYS, Source
from foldwise.errors import InputError, suggest

BUNDLED_SETS = ("diabetes",)
DOWNLOADED_SETS = ("california_housing",)
LONGEST_NAME = 100


def fetched_path(source: Source) -> Path | None:
    """Where the `fetch` rule puts a source; None for a file that is read where it lies."""
    if source.path is not None:
        return None
    # The checksum is part of the identity, so a file fetched under another one is never reused.
    identity = source.model_dump_json(include={*SOURCE_KEYS, "sha256"}, exclude_none=True)
    folder = hashlib.sha256(identity.encode()).hexdigest()[:12]
    name = next(iter(_file_names(source)), "generated.csv")
    safe = re.sub(r"[^A-Za-z0-9._-]+", "_", name)[-LONGEST_NAME:].lstrip(".-")
    return Path("resources", folder, safe or "data")


def in_mirror(source: Source, mirror: Path | None) -> Path | None:
    """The mirror's copy of a source, if it has one."""
    if mirror is None or not mirror.is_dir():
        return None
    held = {entry.name: entry for entry in mirror.iterdir()}
    copies = (held[name] for name in _file_names(source) if name in held)
    return next((copy for copy in copies if copy.is_file()), None)


def needs_network(source: Source, mirror: Path | None) -> bool:
    """Whether fetching a source takes a download."""
    remote = source.url is not None or source.openml or source.sklearn in DOWNLOADED_SETS
    return bool(remote) and in_mirror(source, mirror) is None


def file_sha256(path: Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def verify_checksum(path: Path, expected: str | None) -> None:
    if expected is not None and (found := file_sha256(path)) != expected.lower():
        raise InputError(
            f"{Path(path).name} has the checksum {found}, not {expected}. "
            "The file is damaged or has changed: get it again, or update sha256.",
            "sha256",
        )


def _file_names(source: Source) -> list[str]:
    """The names that a source's file goes by, the most telling first."""
    if source.url is not None:
        address = re.split("[?#]", source.url)[0].partition("://")[2]
        return [PurePosixPath(unquote(address.partition("/")[2])).name]
    if source.sklearn is not None:
        return [f"{source.sklearn}.csv"]
    if source.openml is not None:
        return [
            f"openml_{source.openml}.parquet",
            f"openml_{source.openml}.csv",
            f"{source.openml}.csv",
        ]
    return []


def require_file(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file that holds the table.")
    if not path.is_file():
        nearby = [entry.name for entry in path.parent.glob("*.*") if entry.name[0] != "."]
        offer = suggest(path.name, nearby)
        advice = offer if offer.endswith("?") else f"A relative path starts in {Path.cwd()}."
        raise InputError(f"no file '{path}'. {advice}")
    try:
        path.open("rb").close()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
