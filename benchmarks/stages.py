"""Each stage beside the plain call that a user would make instead, start-up aside, on one core.

A family's plain call fits the same candidates one by one with scikit-learn or LightGBM, on one
fold. Slow families draw two of their default candidates, so that the plain call ends in time.
"""

import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import ElasticNet, Lasso
from sklearn.model_selection import KFold, learning_curve, train_test_split
from sklearn.pipeline import Pipeline

from benchmarks.harness import print_table, timed
from benchmarks.scale import Case
from benchmarks.tables import generated, saved
from foldwise.audit.checks import audit
from foldwise.config.catalog import FAMILIES
from foldwise.config.settings import Study
from foldwise.evaluation.explanations import explain
from foldwise.fitting.curves import trace
from foldwise.fitting.fit import fit_model, search_folds
from foldwise.fitting.task import Task
from foldwise.reading.table import read_table
from foldwise.splitting.dividing import split_table
from foldwise.splitting.split import Split

SEARCHED = ("ols", "ridge", "lasso", "elastic_net", "tree", "forest", "boosting")
AS_IT_COMES = {"lasso": Lasso, "elastic_net": ElasticNet, "forest": RandomForestRegressor}
READERS = {".csv": pd.read_csv, ".xlsx": pd.read_excel, ".parquet": pd.read_parquet}
CASES = [
    Case(50, 3),
    Case(5000, 50, ".xlsx"),
    Case(1000, 2000),
    Case(100_000, 3, ".parquet", levels=10_000),
    Case(100_000, 20),
]
Pair = tuple[Callable[[], Any], Callable[[], Any]]


def study_with(models: dict[str, Any]) -> Study:
    return Study.model_validate({"data": "", "target": "y", "models": models})


def data_stages(path: Path) -> dict[str, Pair]:
    study = study_with({})
    table = read_table(path, study.data)

    def read_and_audit() -> None:
        frame = read_table(path, study.data).frame
        audit(frame.drop(columns="y"), frame["y"], others=frame[[]], grouped=False, timed=False)

    def plain_split() -> None:
        train, test = train_test_split(table.frame, test_size=0.2)
        list(KFold(5).split(train))
        train.to_parquet(path.with_name("train.parquet"))
        test.to_parquet(path.with_name("test.parquet"))

    return {
        "read, audit": (read_and_audit, partial(READERS[path.suffix], path)),
        "split": (lambda: split_table(table, study).save(path.parent), plain_split),
    }


def search_times(family: str, split: Split) -> tuple[float, float]:
    """Per fold. A quick family shares work among folds, so it runs them all."""
    draws = {"n_iter": 2} if FAMILIES[family].slow else {}
    task = Task(study_with({family: draws}), family, split)
    problem, train, validation = task.search.problem, task.folds.train(0), task.folds.validation(0)

    def plain() -> None:
        for params in task.candidates:
            estimator = task.search.family.estimator(params, problem.seed)
            if kind := AS_IT_COMES.get(family):
                estimator = kind(**estimator.get_params())
            steps = task.search.family.preparation(params).steps(problem.slots, problem.seed)
            pipeline = Pipeline([*steps, ("model", estimator)])
            pipeline.fit(problem.take(train), problem.target[train]).predict(
                problem.take(validation)
            )

    def ours(parts: int) -> None:
        search_folds(replace(task), 0, parts)  # a new task has prepared nothing

    folds = len(task.folds)
    per_fold = seconds(partial(ours, folds)) if task.slow else seconds(partial(ours, 1)) / folds
    return per_fold, seconds(plain)


def later_stages(split: Split) -> dict[str, Pair]:
    task = Task(study_with({"tree": {"min_samples_leaf": 20}}), "tree", split)
    record, pipeline = fit_model(task)
    best, folds = task.candidates[0], KFold(len(task.folds))
    x, y = task.train_matrix, split.train_target
    held_out, truth = task.recipe.matrix(split.test), split.test_target

    def plain_explanations() -> None:
        permutation_importance(pipeline[1:], held_out, truth, n_repeats=1)
        for column in range(3):
            partial_dependence(pipeline[1:], held_out, [column], grid_resolution=15)

    return {
        "curve": (
            partial(trace, task, best, {}),
            partial(learning_curve, Pipeline(task.search.steps(best)), x, y, cv=folds),
        ),
        "explain": (partial(explain, record, split, "rmse", pipeline.predict), plain_explanations),
    }


def seconds(call: Callable[[], Any]) -> float:
    first = timed(call)
    return first if first > 1 else min(first, timed(call, repeats=2))


def column(case: Case) -> dict[str, str]:
    with TemporaryDirectory() as folder:
        frame = generated(case.rows, case.columns, case.levels)
        path = saved(frame, Path(folder, f"table{case.suffix}"))
        split = split_table(read_table(path, study_with({}).data), study_with({}))
        times = _timed(data_stages(path))
        times |= {family: search_times(family, split) for family in SEARCHED}
        times |= _timed(later_stages(split))
    return {
        name: f"{1000 * ours:,.1f} / {1000 * plain:,.1f}" for name, (ours, plain) in times.items()
    }


def _timed(stages: dict[str, Pair]) -> dict[str, tuple[float, float]]:
    return {name: (seconds(ours), seconds(plain)) for name, (ours, plain) in stages.items()}


def main(part: str = "") -> None:
    warnings.simplefilter("ignore")
    columns = {str(case).rpartition(",")[0]: column(case) for case in CASES if part in str(case)}
    print_table(["foldwise / plain, ms", *columns], pd.DataFrame(columns).itertuples())


if __name__ == "__main__":
    main(*sys.argv[1:2])
