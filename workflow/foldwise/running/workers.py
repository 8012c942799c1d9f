"""Hand jobs to the warm process of `running.server`, from any thread.

`multiprocessing`'s own fork server would run the user's script again in each job, keep its
settings in the caller's process, and leave the jobs running if the caller is killed.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from foldwise.errors import JobError, JobLostError
from foldwise.steps.job import Job

# One thread for each numeric library gives sums one order, and makes the process safe to fork.
ENVIRONMENT = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    "VECLIB_MAXIMUM_THREADS": "1",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    "MPLBACKEND": "agg",
}


def usable_cores() -> int:
    """`--cores 8` on a smaller machine must not start more threads than it can run."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """The process starts with the first job, and again if it has died."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._server: subprocess.Popen[bytes] | None = None
        self._coming: list[Job] = []
        self._scratch: TemporaryDirectory[str] | None = None
        self._closed = False

    def expect(self, jobs: Iterable[Job]) -> None:
        """Have what these jobs import ready before they start."""
        self._coming = sorted(jobs, key=lambda job: -job.demand.priority)

    @property
    def scratch(self) -> Path:
        """A folder for what one job leaves for another, until the workers are closed."""
        with self._lock:
            self._scratch = self._scratch or TemporaryDirectory(prefix="foldwise-")
        return Path(self._scratch.name)

    def run(
        self,
        job: Job,
        log: Path | None = None,
        hear: Callable[[str], None] | None = None,
        **arguments: Any,
    ) -> None:
        """Wait for the job, and raise what it raised. `hear` gets its word on its progress."""
        job = job.with_threads(min(job.threads, usable_cores()))
        with self._connection() as worker:
            try:
                worker.send(((job.script, job.modules), self._to_import_after(job)))
                worker.send_bytes(pickle.dumps((job, log, arguments)))
                while isinstance(answer := worker.recv(), str):
                    if hear:
                        hear(answer)
            except (EOFError, ConnectionError):
                raise self._why_lost(log) from None
        if answer:
            raise answer

    def close(self) -> None:
        """End the process, and any job that is still running."""
        with self._lock:
            self._closed = True
            if self._server:
                self._server.terminate()
                self._server.wait()
                self._requests.close()
            if self._scratch:
                self._scratch.cleanup()

    def _to_import_after(self, job: Job) -> list[tuple[str, tuple[str, ...]]]:
        """An import holds up the next job, so those of late steps wait until the split is done."""
        with self._lock:
            late = [one for one in self._coming if not (job.needs or one.demand.priority)]
            now, self._coming = self._coming[: len(self._coming) - len(late)], late
        return list(dict.fromkeys((one.script, one.modules) for one in now))

    def _connection(self) -> Connection:
        ours, theirs = Pipe()
        with self._lock, theirs:
            if self._closed or (self._server and self._server.poll() == -signal.SIGINT):
                raise KeyboardInterrupt
            if not self._server or self._server.returncode is not None:
                self._start()
            with suppress(ConnectionError):  # the job then finds its connection closed
                socket.send_fds(self._requests, [b"."], [theirs.fileno()])
        return ours

    def _start(self) -> None:
        self._requests, theirs = socket.socketpair()
        with theirs:
            self._server = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "foldwise.running.server",
                    str(theirs.fileno()),
                    self.scratch,
                ],
                env=os.environ | ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )

    def _why_lost(self, log: Path | None) -> BaseException:
        with suppress(subprocess.TimeoutExpired):
            if self._server and self._server.wait(timeout=0.2) == -signal.SIGINT:
                return KeyboardInterrupt()
        kind = JobLostError if self._server and self._server.poll() is None else JobError
        where = f" See {log}." if log else ""
        return kind(f"its process ended early, by a crash, an exit or a lack of memory.{where}")
