"""`foldwise.compare`: run a study from Python."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias, overload

import pandas as pd

from foldwise.api.finished import FinishedStudy
from foldwise.api.keywords import FRAME_NAME, config_of
from foldwise.config.source import folder_name
from foldwise.errors import InputError, under_key
from foldwise.reading.frames import plain_frame
from foldwise.running.runner import Runner
from foldwise.running.scheduling import run_jobs
from foldwise.steps.fingerprints import due_among, jobs_of
from foldwise.steps.job import Job
from foldwise.steps.workspace import Workspace
from foldwise.store.ownership import require_ours
from foldwise.store.receipts import RECEIPTS

Source: TypeAlias = pd.DataFrame | str | os.PathLike[str] | dict[str, Any] | None


@overload
def compare(source: Source = None, /, *, target: str, **settings: Any) -> FinishedStudy: ...
@overload
def compare(
    source: Source = None, /, *, target: list[str], **settings: Any
) -> dict[str, FinishedStudy]: ...
@overload
def compare(source: Source = None, /, **settings: Any) -> FinishedStudy: ...
def compare(
    source: Source = None,
    /,
    *,
    folder: str | os.PathLike[str] | None = None,
    cores: int | None = None,
    **settings: Any,
) -> Any:
    """Compare regression models on a table: a DataFrame, a path or a URL.

    The other keywords are a study's config keys, of which `target` is required. With `folder`, the
    study is kept there, and a second call fits only what changed. Without it, the study lasts as
    long as the object that is returned. `cores` defaults to all. Bad input raises `InputError`.

    It returns a `FinishedStudy`. With a list of targets, it returns a dict of them by target, and
    each is kept in `<folder>-<target>`.
    """
    if cores is not None and not (isinstance(cores, Integral) and cores >= 1):
        raise InputError(f"give a whole number from 1 up, not {cores!r}.", "cores")
    if not isinstance(folder, str | os.PathLike | None):
        raise InputError(f"give a path, not {folder!r}.", "folder")
    if source is None:
        source = settings.pop("data", None)
    config = config_of(source, settings)
    several = pd.api.types.is_list_like(settings["target"])
    temporary = TemporaryDirectory(prefix="foldwise-") if folder is None else None
    with closing(Runner(cores)) as runner:
        scratch, workspaces = runner.workers.scratch, []
        for name, study in config.studies.items():
            home = Path(temporary.name, name) if temporary else Path(folder or ".").expanduser()
            if several and not temporary:
                home = home.absolute()
                home = home.with_name(folder_name(f"{home.name}-{study.target}"))
            workspace = Workspace.under(scratch, name, study, config.mirror_folder)
            workspaces.append(replace(workspace, name=home.resolve().name, folder=home))
        if isinstance(source, pd.DataFrame):
            (path := scratch / ".frame" / FRAME_NAME).parent.mkdir()
            plain_frame(source).to_parquet(path, index=False)
            workspaces = [replace(workspace, data_file=path) for workspace in workspaces]
        _bring_up_to_date(workspaces, runner)
    finished = {one.study.target: FinishedStudy(one.folder, temporary) for one in workspaces}
    return finished if several else finished.popitem()[1]


def _bring_up_to_date(workspaces: list[Workspace], runner: Runner) -> None:
    """Every study is checked before any job starts."""
    due: list[Job] = []
    with ExitStack() as locks:
        for workspace in workspaces:
            with under_key("folder"):
                require_ours(workspace.folder, "Name a new folder, or a study's.")
            workspace.require_files()
            if jobs := due_among(jobs_of(workspace)):
                runner.workers.expect(jobs.values())
                runner.check(workspace, jobs)
                if "split" in jobs and workspace.study.data.path is None:
                    runner.fetch(workspace)
                due += jobs.values()
        for folder in {job.folder for job in due}:
            locks.enter_context(_locked(folder))
        run_jobs(due, runner)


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
