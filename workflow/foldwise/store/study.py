"""A finished study, from its folder alone."""

import json
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from foldwise.config.matching import match_column
from foldwise.config.settings import Study
from foldwise.errors import InputError, suggest
from foldwise.sources.location import file_sha256
from foldwise.store.files import FORMAT, format_of, read_json
from foldwise.store.migrations import upgraded_summary
from foldwise.store.pipelines import load_pipeline
from foldwise.store.versions import library_versions

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


@dataclass(frozen=True)
class StoredStudy:
    folder: Path

    @cached_property
    def summary(self) -> dict[str, Any]:
        path = self.folder / "summary.json"
        if not path.is_file():
            raise InputError(f"no finished study in {self.folder}. Name results/<study>.")
        return upgraded_summary(read_json(path))

    @cached_property
    def study(self) -> Study:
        return Study.model_validate(self.summary["provenance"]["settings"])

    def model_named(self, name: str | None) -> str:
        """With no name, the one to use."""
        if name is None:
            return self.study.final.model or self.summary["winner"]
        if not (found := isinstance(name, str) and match_column(name, self.summary["models"])):
            raise InputError(f"no model '{name}'. {suggest(name, self.summary['models'])}")
        return found

    def pipeline(self, model: str, final: bool = False) -> "Pipeline":
        self.require_loadable(model)
        try:
            return load_pipeline(self.folder, model, final)
        except Exception as error:  # unpickling a damaged file may raise anything
            if isinstance(error, ModuleNotFoundError) and "foldwise" not in str(error.name):
                raise InputError(
                    f"the model needs the module {error.name}. Install it, or put its file in the "
                    "current folder."
                ) from None
            raise self._to_refit(
                f"cannot load the model {model} ({type(error).__name__})"
            ) from None

    def require_loadable(self, model: str) -> None:
        path = self.folder / "models" / model / "fit.json"
        fit = read_json(path) if path.is_file() else None
        if fit and fit["failure"]:
            raise InputError(f"the model {model} failed. {fit['failure']}")
        if not fit or not self._is_of_this_run(model, fit):
            raise self._unfinished
        if format_of(path) < FORMAT:
            raise self._to_refit("the model was saved by an earlier foldwise")
        for library, now in library_versions().items():
            if (then := fit["versions"].get(library)) != now:
                raise self._to_refit(
                    f"the model was saved with {library} {then}, and this is {now}"
                )

    def _is_of_this_run(self, model: str, fit: dict[str, Any]) -> bool:
        """A later run may have replaced the model, and stopped before it wrote its summary."""
        best = json.loads(fit["params"][fit["best"]])
        same_fit = fit.get("made_from", "") == self.summary["models"][model].get("made_from", "")
        return same_fit and (model != self.summary["winner"] or best == self.summary["params"])

    def require_own_rows(self) -> None:
        path, scored = (
            self.folder / "data" / "train.parquet",
            self.summary["provenance"].get("train_sha256"),
        )
        if not path.is_file() or scored not in (None, file_sha256(path)):
            raise self._unfinished

    @property
    def _unfinished(self) -> InputError:
        return InputError(f"the last run of {self.folder} did not finish. Run it again.")

    def _to_refit(self, cause: str) -> InputError:
        return InputError(f"{cause}. Refit it with: foldwise refit {shlex.quote(str(self.folder))}")
