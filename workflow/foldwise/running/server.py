"""The warm process. It imports once what jobs need, and does each job in a fork of itself.

Its arguments are a socket, and a scratch folder that it removes when it ends. Each request on the
socket is a connection of its own, which brings the imports and the job, and takes back the job's
progress and how it ended.
"""

import faulthandler
import gc
import logging
import multiprocessing
import os
import pickle
import resource
import shutil
import signal
import socket
import sys
import traceback
from collections import deque
from contextlib import suppress
from dataclasses import replace
from functools import cache
from importlib import import_module
from multiprocessing.connection import Connection, wait
from pathlib import Path
from time import monotonic
from typing import Any, NoReturn

import psutil

from foldwise.errors import InputError, JobError
from foldwise.steps.job import Job
from foldwise.steps.performing import function_of, perform

Imports = tuple[str, tuple[str, ...]]
"""A script, and the modules that it imports by name."""


def serve(requests: socket.socket) -> None:
    """Until the caller closes the socket, or dies. When idle, it imports for the jobs to come."""
    coming: deque[Imports] = deque()
    while True:
        if coming and not wait([requests], timeout=0):
            _load(coming.popleft())
            continue
        if not (handles := socket.recv_fds(requests, 1, 1)[1]):
            return
        with Connection(handles[0]) as caller:
            needed, later = caller.recv()
            coming += later
            _load(needed)
            gc.freeze()  # or each fork's collector would copy every page of the imports
            multiprocessing.get_context("fork").Process(target=_work, args=[caller]).start()


@cache
def _load(imports: Imports) -> None:
    script, modules = imports
    with suppress(Exception):  # the job meets the same fault, and reports it
        function_of(script)
        for module in modules:
            import_module(module)
        for name, loaded in list(sys.modules.items()):
            if name.startswith("foldwise.") and hasattr(loaded, "warm_up"):
                loaded.warm_up()


def _work(caller: Connection) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.path.append(str(Path.cwd()))  # a user's estimator may lie there
    fault: BaseException | None = None
    try:
        job, log, arguments = pickle.loads(caller.recv_bytes())
        _logged(replace(job, say=caller.send), log, arguments)
    except (InputError, OSError) as error:
        logging.error("%s", error)
        fault = error
    except MemoryError:
        logging.exception("The job ran out of memory.")
        fault = JobError("it ran out of memory. Give it more, or run it with fewer other jobs.")
    except BaseException:
        logging.exception("The job failed.")
        fault = JobError(traceback.format_exc())
    caller.send(fault)


def _logged(job: Job, log: Path | None, arguments: dict[str, Any]) -> None:
    """All that the job prints goes to its log, a crash's traceback too."""
    if log:
        log.parent.mkdir(parents=True, exist_ok=True)
        with log.open("wb") as file:
            os.dup2(file.fileno(), sys.stdout.fileno())
            os.dup2(file.fileno(), sys.stderr.fileno())
    faulthandler.enable()
    logging.basicConfig(format="%(message)s", force=True)
    logging.raiseExceptions = False  # on a full disk the log cannot be written either
    if arrow := sys.modules.get("pyarrow"):
        arrow.set_cpu_count(job.threads)
    start = monotonic()
    perform(job, **arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Done in {monotonic() - start:.2f} s, with at most {megabytes:.0f} MB.", flush=True)


def _end(*_: object) -> NoReturn:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    shutil.rmtree(sys.argv[2], ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    # Ctrl-C ends a job at once; Python would first wait for every thread to finish its fold.
    # A caller that ignores it, as one in a script's background does, would wait for that job.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGTERM, _end)
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    try:
        serve(socket.socket(fileno=int(sys.argv[1])))
    finally:
        _end()
