"""Run a study inside the test's process, without Snakemake."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import yaml

from foldwise.data.reading import type_frame
from foldwise.data.sources import fetch
from foldwise.data.splitting import split_file, split_table
from foldwise.evaluation.standings import Standings
from foldwise.evaluation.summary import summarise
from foldwise.fitting.blending import fit_blend
from foldwise.fitting.fit import fit_model
from foldwise.fitting.task import Task
from foldwise.study.config import load_config
from foldwise.study.settings import Study

ROOT = Path(__file__).parents[1]


@dataclass
class Run:
    study: Study
    split: object
    threads: int = 1

    def task(self, name):
        return Task(self.study, name, self.split, self.threads)

    def out_of_fold(self, name):
        """Candidates x training rows, for the first repeat."""
        task = self.task(name)
        folds = range(task.folds.per_repeat)
        predictions = np.full((len(task.candidates), len(task.rows)), np.nan)
        predicted = task.search.out_of_fold(task.candidates, task.folds, folds)
        for fold, part in zip(folds, predicted, strict=True):
            predictions[:, task.folds.validation(fold)] = part
        return predictions

    @cached_property
    def fitted(self):
        fitted = {name: fit_model(self.task(name)) for name in self.study.blend_members}
        members = [record for record, _ in fitted.values()]
        for name in sorted(self.study.models.keys() - fitted.keys()):
            fitted[name] = fit_blend(name, members, self.split, lambda one: fitted[one][1])
        return fitted

    def pipeline(self, name):
        return self.fitted[name][1]

    def record(self, name):
        return self.fitted[name][0]

    @cached_property
    def standings(self):
        return Standings([record for record, _ in self.fitted.values()], self.split)

    @cached_property
    def tables(self):
        return self.standings.tables()

    @cached_property
    def summary(self):
        return summarise(self.standings, self.study)

    @property
    def leaderboard(self):
        return self.tables["leaderboard"].set_index("model")

    def rows(self, table, model, **params):
        """A model's rows of a table, for the candidates that have these parameters."""
        rows = self.tables[table].query("model == @model")
        if params:
            rows = rows[[params.items() <= json.loads(text).items() for text in rows["params"]]]
        return rows

    def cv_rmse(self, model, **params):
        return self.rows("candidates", model, **params)["cv_rmse"].item()

    def coefficients(self, model):
        return self.rows("coefficients", model).set_index("term")


def run_on(frame, threads=1, **settings):
    study = Study.model_validate({"data": "table.csv", "target": "y"} | settings)
    return Run(study, split_table(type_frame(frame, study.data), study), threads)


def run_study(study, mirror=None):
    if study.data.path:
        return Run(study, split_file(Path(study.data.path), study))
    with TemporaryDirectory() as folder:
        fetch(study.data, mirror, Path(folder, "data.csv"))
        return Run(study, split_file(Path(folder, "data.csv"), study))


def run_example(name, mirror=None, file=None, **changes):
    config = yaml.safe_load((ROOT / (file or f"config/examples/{name}.yaml")).read_text())
    config["studies"][name] |= changes
    return run_study(load_config(config).studies[name], mirror)


def houses(rows=200, seed=0, noise=0.3):
    """A small table with two numbers, a category and a curved target."""
    random = np.random.RandomState(seed)
    frame = pd.DataFrame(
        {
            "a": random.normal(5, 2, rows),
            "b": random.uniform(0, 10, rows),
            "kind": random.choice(["flat", "house", "loft"], rows),
        }
    )
    truth = frame["a"] + 0.1 * frame["b"] ** 2 + 2 * (frame["kind"] == "loft")
    return frame.assign(y=truth + random.normal(0, noise, rows))
