"""What every rule's script starts with: its study, its log, and at the end its receipt."""

import gc
import logging
import os
import resource
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from foldwise.jobs.fingerprints import fingerprints
from foldwise.jobs.places import Places
from foldwise.jobs.plan import Plan
from foldwise.jobs.receipts import Receipt, revoke
from foldwise.study.errors import InputError
from foldwise.study.files import read_json
from foldwise.study.settings import Study

log = logging.getLogger("foldwise")


@dataclass(frozen=True)
class Job:
    places: Places
    threads: int
    also_wrote: list[Path] = field(default_factory=list)

    @property
    def study(self) -> Study:
        return self.places.study

    @property
    def folder(self) -> Path:
        return self.places.folder


def usable_cores() -> int:
    """`--cores 8` on a smaller machine must not start more threads than it can run."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


@contextmanager
def logged(snakemake: Any) -> Iterator[Plan]:
    """Warnings and tracebacks go to the rule's log, where Snakemake would not put them."""
    # Ctrl-C ends the job at once; Python would first wait for every thread to finish its fold.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    path = Path(snakemake.log[0])
    logging.basicConfig(filename=path, filemode="w", format="%(message)s", force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # on a full disk the log cannot be written either
    log.setLevel(logging.INFO)
    start = monotonic()
    gc.freeze()  # the collector then skips the imported modules, which saves 0.2 s at exit
    try:
        # A log lies at <root>/results/<study>/logs/ or <root>/resources/<source>/logs/.
        yield Plan.of(snakemake.config, root=path.parents[3])
    except SystemExit as fault:
        log.error("%s", fault)
        raise
    except Exception:
        log.exception("%s failed", snakemake.rule)
        raise
    log.info("Done in %.2f s, with at most %.0f MB.", monotonic() - start, _peak_megabytes())


@contextmanager
def job(snakemake: Any, receipt: bool = True) -> Iterator[Job]:
    name = Path(snakemake.input.ticket).name
    with logged(snakemake) as plan, plan.checking(snakemake.wildcards.study) as places:
        fingerprint = fingerprints(places.study).get(name)
        if fingerprint is None:
            raise InputError("the config changed while the study ran. Run it again.")
        revoke(places.folder, name)
        running = Job(places, min(snakemake.threads, usable_cores()))
        yield running
        if receipt:
            data = read_json(places.folder / "data" / "split.json")["sha256"]
            extras = [path.relative_to(places.folder).as_posix() for path in running.also_wrote]
            Receipt(fingerprint, data, extras).leave(places.folder, name)
