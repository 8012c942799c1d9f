"""Real Snakemake, in a fork of a process that has imported it: that is half of a small run."""

import atexit
import multiprocessing
import os
import sys
from tempfile import NamedTemporaryFile

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["snakemake.cli", "pandas", __name__])


def snakemake(arguments, folder, environment, timeout):
    """Its exit code, and all that it printed."""
    with NamedTemporaryFile("r") as output:
        process = FORKS.Process(target=_main, args=(arguments, folder, environment, output.name))
        process.start()
        process.join(timeout)
        process.kill()
        return process.exitcode, output.read()


def _main(arguments, folder, environment, output):
    from snakemake.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(output, os.O_WRONLY | os.O_APPEND), stream.fileno())
    sys.argv = ["snakemake", *arguments]
    try:
        main()
    finally:
        atexit._run_exitfuncs()  # which a forked process would skip
