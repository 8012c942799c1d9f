"""A finished job leaves a receipt with its outputs: what they were made from."""

from dataclasses import asdict, dataclass
from pathlib import Path

from foldwise.store.files import read_json, write_json

RECEIPTS = ".receipts"


@dataclass(frozen=True)
class Receipt:
    """`also_wrote` lists the files that a rule cannot declare, as they depend on the data.

    The outputs of a job that `crashed` only say so. It is tried again in the next run.
    """

    fingerprint: str
    data_sha256: str
    also_wrote: list[str]
    crashed: bool = False

    def leave(self, folder: Path, job: str) -> None:
        write_json(receipt_path(folder, job), asdict(self))


def receipt_path(folder: Path, job: str) -> Path:
    return folder / RECEIPTS / f"{job}.json"


def jobs_begun(folder: Path) -> list[str]:
    return sorted(path.stem for path in (folder / RECEIPTS).glob("*.json"))


def _read(folder: Path, job: str) -> Receipt | None:
    try:
        return Receipt(**read_json(receipt_path(folder, job)))
    except (OSError, ValueError, TypeError, KeyError):
        return None


def also_written(folder: Path, job: str) -> list[str]:
    names = receipt.also_wrote if (receipt := _read(folder, job)) else []
    return [name for name in names if (folder / name).resolve().is_relative_to(folder.resolve())]


def revoke(folder: Path, job: str) -> None:
    """Remove the job's undeclared files, and void its receipt."""
    for name in also_written(folder, job):
        (folder / name).unlink(missing_ok=True)
    void(folder, job)


def void(folder: Path, job: str) -> None:
    """An empty receipt stays, to show that the job was begun."""
    (folder / RECEIPTS).mkdir(parents=True, exist_ok=True)
    receipt_path(folder, job).write_bytes(b"")


def is_current(
    folder: Path, job: str, fingerprint: str, data_sha256: str | None, retrying: bool = True
) -> bool:
    """`data_sha256` is None for a source that is not at hand; its settings then identify it."""
    receipt = _read(folder, job)
    return (
        receipt is not None
        and not (retrying and receipt.crashed)
        and receipt.fingerprint == fingerprint
        and data_sha256 in (None, receipt.data_sha256)
        and all((folder / name).exists() for name in receipt.also_wrote)
    )
