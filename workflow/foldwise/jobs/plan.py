"""Before any job starts: find what is out of date, check it, and tell Snakemake.

Snakemake's own triggers miss an edited module, an upgraded library and data with an older date,
and fire on a mere `touch`. So each job has a ticket among its inputs. The ticket is dated now if
the job's receipt is out of date, and long ago otherwise.
"""

import gc
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from foldwise.jobs.fingerprints import fingerprints
from foldwise.jobs.places import Places
from foldwise.jobs.receipts import is_current
from foldwise.study.config import load_config
from foldwise.study.errors import InputError, concerning
from foldwise.study.location import fetched_path, file_sha256

TICKETS = ".snakemake/foldwise"
CLOCK_SKEW_SECONDS = 5


@dataclass(frozen=True)
class Plan:
    """`origin` names the config file, for messages."""

    studies: dict[str, Places]
    origin: str
    nested: bool

    @classmethod
    def of(cls, config: Mapping[str, Any], origin: str = "", root: Path = Path()) -> "Plan":
        with exiting_on_faults(origin):
            loaded = load_config(config)
        mirror = loaded.mirror_folder
        studies = {name: Places(name, one, mirror, root) for name, one in loaded.studies.items()}
        return cls(studies, origin, nested="studies" in config)

    @contextmanager
    def checking(self, name: str) -> Iterator[Places]:
        with exiting_on_faults(self.origin), concerning(f"studies.{name}" if self.nested else ""):
            yield self.studies[name]

    @property
    def fetched_files(self) -> list[Path]:
        paths = (fetched_path(places.study.data) for places in self.studies.values())
        return [path for path in paths if path]

    def require_names_for_a_cluster(self) -> None:
        """Snakemake joins a remote job's wildcards with commas, and cannot part them again."""
        for study in self.studies:
            with self.checking(study) as places:
                for name in (study, *places.study.models, *places.files_to_predict):
                    if "," in name:
                        raise InputError(
                            f"on a cluster, no name may hold a comma. Rename '{name}'."
                        )

    def prepare(self, as_module: bool = False) -> None:
        """Check every study that has work to do, and only then issue the tickets.

        In a module, a rule of the importing workflow may yet make the data.
        """
        current: dict[str, dict[str, bool]] = {}
        for name in self.studies:
            with self.checking(name) as places:
                places.require_files(data_may_be_made=as_module)
                current[name] = current_jobs(places)
        for name, jobs in current.items():
            if stale := {job for job in jobs if not jobs[job]}:
                from foldwise.jobs.check import check

                with self.checking(name) as places:
                    check(places, stale)
                gc.freeze()  # as in a job: Snakemake then exits sooner
        with exiting_on_faults(""):
            for name, places in self.studies.items():
                _issue_tickets(places, current[name])


def ticket(job: str, study: str = "{study}") -> str:
    return f"{TICKETS}/studies/{study}/{job}"


def fetch_ticket(file: Path | str) -> str:
    return f"{TICKETS}/{file}"


def current_jobs(places: Places) -> dict[str, bool]:
    return {
        job: is_current(places.folder, job, fingerprint, places.data_sha256)
        for job, fingerprint in fingerprints(places.study).items()
    }


def _issue_tickets(places: Places, current: dict[str, bool]) -> None:
    if not all(current.values()):
        _backdate_the_future(places.folder)
    for job, fresh in current.items():
        _issue(places.root / ticket(job, places.name), fresh)
    if fetched := fetched_path(places.study.data):
        # A copy that was deleted is fetched again only when a job has to read it.
        outdated = places.data_file.is_file() and places.at_hand != places.data_file
        outdated = outdated and file_sha256(places.data_file) != places.data_sha256
        if outdated:
            _backdate_the_future(places.data_file.parent)
        _issue(places.root / fetch_ticket(fetched), not outdated)


def _backdate_the_future(folder: Path) -> None:
    """Results unzipped in another time zone could be newer than any ticket."""
    now = time.time()
    for path in folder.rglob("*"):
        if path.is_file() and path.stat().st_mtime > now + CLOCK_SKEW_SECONDS:
            os.utime(path, (now - CLOCK_SKEW_SECONDS,) * 2)


def _issue(path: Path, current: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Snakemake forgives a newer input whose content it has seen, so a due ticket is unique.
    path.write_text("current" if current else f"due {time.time_ns()}")
    if current:
        os.utime(path, (1, 1))


@contextmanager
def exiting_on_faults(origin: str) -> Iterator[None]:
    """End with one message and no traceback if the input or the disk is at fault."""
    try:
        yield
    except InputError as error:
        sys.exit(f"{origin}: {error}" if origin else f"foldwise: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"foldwise: {place}{error.strerror or error}. Put that right and run again.")
