"""Run a study's real steps inside the test's process, each when its result is first asked for."""

import json
import shutil
import weakref
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pandas as pd
import yaml

from foldwise.config.loading import load_config
from foldwise.config.settings import Study
from foldwise.fitting.record import Record
from foldwise.fitting.task import Task
from foldwise.reading.frames import plain_frame
from foldwise.splitting.split import Split
from foldwise.steps.job import Job
from foldwise.steps.performing import perform, perform_until
from foldwise.steps.workspace import Workspace
from foldwise.store.outputs import TABLES
from foldwise.store.pipelines import load_pipeline
from foldwise.store.tables import load_table

ROOT = Path(__file__).parents[1]
FILLERS = [first + second for first in "bcdfgh" for second in ("ark", "old", "ine", "ump", "est")]


class Tables(dict):
    def __init__(self, run):
        self.run = run

    def __missing__(self, name):
        step = next(step for step, tables in TABLES.items() if name in tables)
        return self.setdefault(name, load_table(self.run.after(step), name))


class Run:
    def __init__(self, study, frame=None, mirror=None, threads=1):
        self.study, self.threads, root = study, threads, Path(mkdtemp())
        weakref.finalize(self, shutil.rmtree, root)
        self.workspace = Workspace.under(root, "study", study, mirror)
        if frame is not None:
            self.workspace = Workspace("study", study, self.workspace.folder, root / "table")
            plain_frame(frame).to_parquet(self.workspace.data_file)
        elif not study.data.path:
            perform(Job(self.workspace, "fetch"))
        self.tables = Tables(self)
        self.split = Split.load(self.after("split"))

    def after(self, job):
        """The study's folder, once this job is done."""
        perform_until(self.workspace, job, self.threads)
        return self.workspace.folder

    def with_rows(self, **rows):
        """The same study and folds, with other `train` or `test` rows."""
        other = Run(self.study, pd.read_parquet(self.workspace.data_file))
        other.split = replace(other.split, **rows)
        other.split.save(other.workspace.folder)
        return other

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

    def pipeline(self, name):
        return load_pipeline(self.after(f"fit-{name}"), name)

    def record(self, name):
        return Record.load(self.after(f"fit-{name}"), name)

    @cached_property
    def summary(self):
        return json.loads((self.after("cross_validate") / "summary.json").read_text())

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
    return Run(study, frame, threads=threads)


def run_study(study, mirror=None):
    return Run(study, mirror=mirror)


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


def reviews(rows=300, seed=0):
    random = np.random.RandomState(seed)
    mood = random.choice(3, rows)
    notes = [
        " ".join(random.permutation([*random.choice(FILLERS, 6), word])) + "."
        for word in np.array(["Awful", "fair", "superb"])[mood]
    ]
    frame = pd.DataFrame({"notes": notes, "a": random.normal(size=rows)})
    return frame.assign(y=3 * mood + frame["a"] + random.normal(0, 0.2, rows))
