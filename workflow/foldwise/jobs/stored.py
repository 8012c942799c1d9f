"""Use a finished study from its folder alone: predict with its winner, or refit its models."""

import json
import shlex
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from foldwise.data.reading import read_new_rows
from foldwise.data.schema import Schema
from foldwise.data.split import Split
from foldwise.evaluation.conformal import Band
from foldwise.evaluation.predictions import predict_rows, recipes_of
from foldwise.fitting.record import Record
from foldwise.fitting.saved import failed_pipeline, load_pipeline, save_pipeline
from foldwise.jobs.fingerprints import fit_job
from foldwise.jobs.receipts import revoke
from foldwise.study.errors import InputError
from foldwise.study.files import read_json, write_json
from foldwise.study.modules import admit_modules
from foldwise.study.settings import Study
from foldwise.study.versions import library_versions


@dataclass(frozen=True)
class StoredStudy:
    folder: Path

    @cached_property
    def summary(self) -> dict[str, Any]:
        path = self.folder / "summary.json"
        if not path.is_file():
            raise InputError(f"no finished study in {self.folder}. Name results/<study>.")
        return read_json(path)

    @cached_property
    def study(self) -> Study:
        return Study.model_validate(self.summary["provenance"]["settings"])

    def predict(self, path: Path, threads: int) -> pd.DataFrame:
        pipeline = self._load(self.summary["winner"])
        recipes = recipes_of(pipeline)
        fields = {field.name: field for recipe in recipes for field in recipe.schema.fields}
        schema: Schema = replace(recipes[0].schema, fields=tuple(fields.values()))
        written, typed = read_new_rows(path, schema, self.study.data)
        interval = self.summary["prediction_interval"]
        band = Band(interval["half_width"], interval["transform"])
        return predict_rows(pipeline, band, written, typed, threads)

    @property
    def _way_out(self) -> str:
        return f"Refit it with: foldwise refit {shlex.quote(str(self.folder))}"

    def _admit_own_modules(self) -> None:
        """A custom estimator's module may lie in the folder where the study was run."""
        if any(model.estimator for model in self.study.models.values()):
            admit_modules(self.folder.absolute().parent.parent)

    def _load(self, model: str) -> Pipeline:
        self._require_loadable(model)
        self._admit_own_modules()
        try:
            return load_pipeline(self.folder, model)
        except Exception as error:  # unpickling a damaged file may raise anything
            if isinstance(error, ModuleNotFoundError) and "foldwise" not in str(error.name):
                raise InputError(
                    f"the model needs the module {error.name}. Install it, or put its file in the "
                    "current folder."
                ) from None
            raise InputError(
                f"cannot load the model {model} ({type(error).__name__}). {self._way_out}"
            ) from None

    def _require_loadable(self, model: str) -> None:
        fit = read_json(self.folder / "models" / model / "fit.json")
        if json.loads(fit["params"][fit["best"]]) != self.summary["params"]:
            raise InputError(f"the last run of {self.folder} did not finish. Run it again.")
        for stored in (fit["versions"], self.summary["provenance"]["versions"]):
            for library, now in library_versions().items():
                if stored.get(library) != now:
                    raise InputError(
                        f"the model was saved with {library} {stored.get(library)}, and this is "
                        f"{now}. {self._way_out}"
                    )

    def refit(self, threads: int) -> None:
        """Fit each model's best candidate again on the stored rows. No score changes."""
        from foldwise.fitting.blending import assemble_blend
        from foldwise.fitting.task import Task

        self._admit_own_modules()
        study, split = self.study, Split.load(self.folder)
        for name in study.models:
            # The workflow must not take these pickles for the ones that it made.
            revoke(self.folder, fit_job(name))
            record = Record.load(self.folder, name)
            if record.failure:
                pipeline = failed_pipeline(record.failure)
            elif record.family == "blend":
                pipeline = assemble_blend(record.params[0], partial(load_pipeline, self.folder))
            else:
                best = json.loads(record.params[record.best])
                pipeline = Task(study, name, split, threads).fit(best)
            save_pipeline(pipeline, self.folder, name)
            replace(record, versions=library_versions()).save(self.folder)
        provenance = self.summary["provenance"]
        provenance.setdefault("scored_with", provenance["versions"])
        provenance["versions"] = library_versions()
        write_json(self.folder / "summary.json", self.summary)
