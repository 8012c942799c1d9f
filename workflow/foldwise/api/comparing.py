"""`foldwise.compare`: run a study from Python."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from foldwise.api.finished import FinishedStudy
from foldwise.api.keywords import config_of
from foldwise.errors import InputError
from foldwise.reading.frames import plain_frame
from foldwise.running.runner import Runner
from foldwise.running.scheduling import run_jobs
from foldwise.steps.fingerprints import due_among, jobs_of
from foldwise.steps.workspace import Workspace
from foldwise.store.receipts import RECEIPTS


def compare(
    source: pd.DataFrame | str | os.PathLike[str] | dict[str, Any] | None = None,
    /,
    *,
    folder: str | os.PathLike[str] | None = None,
    cores: int | None = None,
    **settings: Any,
) -> FinishedStudy:
    """Compare regression models on a table: a DataFrame, a path or a URL.

    The other keywords are a study's config keys, of which `target` is required. With `folder`, the
    study is kept there, and a second call fits only what changed. Without it, the study lasts as
    long as the object that is returned. `cores` defaults to all. Bad input raises `InputError`.
    """
    if cores is not None and not (isinstance(cores, Integral) and cores >= 1):
        raise InputError(f"give a whole number from 1 up, not {cores!r}.", "cores")
    if source is None:
        source = settings.pop("data", None)
    config = config_of(source, settings)
    [(name, study)] = config.studies.items()
    temporary = TemporaryDirectory(prefix="foldwise-") if folder is None else None
    home = Path(temporary.name, name) if temporary else Path(folder or ".").expanduser()
    with closing(Runner(cores)) as runner:
        workspace = Workspace.under(runner.workers.scratch, name, study, config.mirror_folder)
        workspace = replace(workspace, name=home.resolve().name, folder=home)
        if isinstance(source, pd.DataFrame):
            workspace = replace(
                workspace, data_file=runner.workers.scratch / ".frame" / "DataFrame"
            )
            workspace.data_file.parent.mkdir()
            plain_frame(source).to_parquet(workspace.data_file, index=False)
        _bring_up_to_date(workspace, runner)
    return FinishedStudy(home, temporary)


def _bring_up_to_date(workspace: Workspace, runner: Runner) -> None:
    _require_ours(workspace.folder)
    workspace.require_files()
    if not (due := due_among(jobs_of(workspace))):
        return
    runner.workers.expect(due.values())
    runner.check(workspace, due)
    if "split" in due and workspace.study.data.path is None:
        runner.fetch(workspace)
    with _locked(workspace.folder):
        run_jobs(due, runner)


def _require_ours(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder.", "folder")
    ours = any((folder / sign).exists() for sign in (RECEIPTS, "data/split.json"))
    if (
        folder.is_dir()
        and not ours
        and any(not one.name.startswith(".") for one in folder.iterdir())
    ):
        raise InputError(f"{folder} holds other files. Name a new folder, or a study's.", "folder")


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Two notebooks that wrote one study at once would mix their results."""
    (folder / RECEIPTS).mkdir(parents=True, exist_ok=True)
    handle = os.open(folder / RECEIPTS, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another call is running the study in {folder}.", "folder") from None
        except OSError:
            pass  # some network disks have no locks
        yield
    finally:
        os.close(handle)
