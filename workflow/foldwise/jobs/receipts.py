"""A finished job leaves a receipt with its outputs: what they were made from."""

from dataclasses import asdict, dataclass
from pathlib import Path

from foldwise.study.files import read_json, write_json


@dataclass(frozen=True)
class Receipt:
    """`also_wrote` lists the files that a rule cannot declare, as they depend on the data."""

    fingerprint: str
    data_sha256: str
    also_wrote: list[str]

    def leave(self, folder: Path, job: str) -> None:
        write_json(receipt_path(folder, job), asdict(self))


def receipt_path(folder: Path, job: str) -> Path:
    return folder / ".receipts" / f"{job}.json"


def is_current(folder: Path, job: str, fingerprint: str, data_sha256: str | None) -> bool:
    """`data_sha256` is None for a source that is not at hand; its settings then identify it."""
    try:
        receipt = Receipt(**read_json(receipt_path(folder, job)))
    except (OSError, ValueError, TypeError, KeyError):
        return False
    return (
        receipt.fingerprint == fingerprint
        and data_sha256 in (None, receipt.data_sha256)
        and all((folder / name).exists() for name in receipt.also_wrote)
    )
