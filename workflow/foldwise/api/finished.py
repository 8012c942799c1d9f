"""A study that has run, as `compare` and `load` return it."""

import json
import os
import sys
import warnings
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import pandas as pd

from foldwise.errors import InputError, suggest
from foldwise.running.announce import announcement, answer, findings, main_columns
from foldwise.running.workers import usable_cores
from foldwise.sources.location import require_file
from foldwise.store.study import StoredStudy
from foldwise.store.tables import load_table
from foldwise.wording import number

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

_kept_until_exit: set[TemporaryDirectory[str]] = set()


class FinishedStudy:
    """Everything is read from the study's folder when it is asked for."""

    def __init__(self, folder: Path, temporary: TemporaryDirectory[str] | None = None) -> None:
        self._folder, self._temporary = folder.absolute(), temporary
        StoredStudy(folder).summary  # noqa: B018 (reading it checks it)

    @property
    def folder(self) -> Path:
        if self._temporary:  # a path that was handed out must outlive this object
            _kept_until_exit.add(self._temporary)
        return self._folder

    @property
    def report(self) -> Path:
        """The path of the page."""
        return self.folder / "report.html"

    @property
    def summary(self) -> dict[str, Any]:
        """As summary.json."""
        return json.loads((self._folder / "summary.json").read_text(encoding="utf-8"))

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each model, the best first."""
        return self.table("leaderboard")

    def table(self, name: str) -> pd.DataFrame:
        """One of the study's tables, such as "candidates" or "importance"."""
        known = sorted(path.stem for path in (self._folder / "tables").glob("*.csv"))
        if (stem := str(name).removesuffix(".csv")) not in known:
            raise InputError(f"no table '{name}'. {suggest(name, known)}")
        return load_table(self._folder, stem)

    def model(self, name: str | None = None) -> "Pipeline":
        """A model's scikit-learn pipeline, which takes raw columns; by default the one to use."""
        from threadpoolctl import threadpool_limits

        from foldwise.fitting.final import pipeline_to_use

        stored = StoredStudy(self._folder)
        with threadpool_limits(1):  # which puts the caller's limits back
            return pipeline_to_use(stored, stored.model_named(name), usable_cores())

    def predict(
        self,
        rows: pd.DataFrame | str | os.PathLike[str],
        model: str | None = None,
        reasons: bool = False,
    ) -> pd.DataFrame:
        """`prediction`, `lower`, `upper` and `note`, for a file's rows or on a frame's index.

        `reasons` adds `baseline` and a `reason_<column>` for each column, which sum to the
        prediction. Any sign that the world has changed goes to standard error.
        """
        from threadpoolctl import threadpool_limits

        from foldwise.predicting.in_use import ModelInUse

        with threadpool_limits(1):
            used = ModelInUse(StoredStudy(self._folder), model, usable_cores())
            if isinstance(rows, str | os.PathLike):
                require_file(path := Path(rows).expanduser())
                added = used.for_file(path, reasons)[1]
            else:
                added = used.for_frame(rows, reasons)
        for line in used.left_out:
            warnings.warn(line, stacklevel=2)
        sys.stderr.writelines(f"{line}\n" for line in used.remarks)
        return added

    def __repr__(self) -> str:
        made = {"audit": "tables/audit.csv", "report": "report.html"}
        lacking = [job for job, path in made.items() if not (self._folder / path).exists()]
        return announcement(self.summary["study"], self.folder, lacking)

    def _repr_html_(self) -> str:
        audited = (self._folder / "tables" / "audit.csv").exists()
        lines = findings(self._folder) if audited else []
        questions = "".join(f"<p>{escape(one)}</p>" for one in lines if one.startswith("Question"))
        columns = main_columns(self._folder)
        board = self.leaderboard[[*columns, "note"]].rename(columns=columns)
        table = board.to_html(
            index=False, border=0, na_rep="", float_format=lambda score: number(score, 4, True)
        )
        return f"<p><b>{escape(answer(self._folder))}</b></p>{questions}{table}"


def load(folder: str | os.PathLike[str]) -> FinishedStudy:
    """A study that has run, from its folder, such as "results/houses"."""
    return FinishedStudy(Path(folder).expanduser())
