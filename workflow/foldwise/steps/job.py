"""One step of one study, as its script gets it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from foldwise.config.settings import Study
from foldwise.steps.workspace import Workspace


@dataclass(frozen=True)
class Demand:
    """What a job asks of the machine. One that holds `trees` needs memory, a `slow` one time."""

    cores: Literal["one", "half", "most", "most if large"] = "one"
    priority: int = 0
    trees: bool = False
    slow: bool = False


def _say_nothing(progress: str) -> None:
    pass


@dataclass(frozen=True)
class Job:
    """`item` is the model or the file that the job is for, if its step has several jobs.

    `modules` are those that its script imports by name. `code` is a digest of all the code behind
    its outputs, and `fingerprint` of the settings and libraries too. A job that only helps another,
    such as a check, has neither.
    """

    workspace: Workspace
    script: str
    item: str = ""
    modules: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    code: str = ""
    fingerprint: str = ""
    demand: Demand = Demand()
    threads: int = 1
    say: Callable[[str], None] = _say_nothing

    @property
    def name(self) -> str:
        return job_name(self.script, self.item)

    @property
    def study(self) -> Study:
        return self.workspace.study

    @property
    def folder(self) -> Path:
        return self.workspace.folder

    def with_threads(self, threads: int) -> "Job":
        return replace(self, threads=threads)


def job_name(script: str, item: str) -> str:
    """As in logs and receipts. A blend has a script of its own, and is a fit like any other."""
    return f"{'fit' if script == 'blend' else script}-{item}" if item else script
