"""foldwise beside scikit-learn and scikit-learn-intelex, on the same folds and candidates."""

import json
import os
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import pandas as pd
import yaml
from threadpoolctl import threadpool_limits

from benchmarks import notebook
from benchmarks.harness import (
    BIN,
    CORES,
    ROOT,
    job_costs,
    mirror,
    print_table,
    run,
    snakemake,
    timed,
)
from benchmarks.tables import generated
from foldwise.config.loading import load_config
from foldwise.config.settings import Study
from foldwise.fitting.fit import search_folds
from foldwise.fitting.task import Task
from foldwise.reading.table import type_frame
from foldwise.splitting.dividing import split_file, split_table

CONFIG = ROOT / "config" / "examples" / "california.yaml"
PEERS = [library for library in ("sklearn", "sklearnex") if find_spec(library)]
TABLES = [f"results/california/tables/{name}.csv" for name in ("leaderboard", "learning_curves")]
Row = list[Any]


def compared(work: str, ours: float, theirs: list[float]) -> Row:
    return [work, ours, *(cell for seconds in theirs for cell in (seconds, seconds / ours))]


def our_search(task: Task) -> float:
    first = timed(partial(search_folds, task))  # it also loads the compiled kernel
    return min(first, timed(partial(search_folds, task), repeats=2 if first < 2 else 1))


def california(scratch: Path) -> Iterator[Row]:
    study = load_config(yaml.safe_load(CONFIG.read_text())).studies["california"]
    split = split_file(mirror() / "california_housing.csv", study)
    tasks = {name: Task(study, name, split, CORES) for name in study.models}
    candidates = json.dumps({name: task.candidates for name, task in tasks.items()})
    searches, scripts = [], []
    for library in PEERS:
        start = perf_counter()
        printed = run(sys.executable, "-m", "benchmarks.notebook", library, candidates)
        scripts.append(perf_counter() - start)
        searches.append(json.loads(printed))
    for name in ("forest", "ols", "lasso"):
        theirs = [seconds[name] for seconds in searches]
        yield compared(f"California {name} search", our_search(tasks[name]), theirs)
    to_tables = snakemake(scratch / "tables", *TABLES, "--configfile", CONFIG)
    yield compared("`snakemake` to the leaderboard and curves", to_tables, scripts)
    to_report = snakemake(scratch / "report", "--configfile", CONFIG)
    yield compared("`snakemake` to the report", to_report, scripts)


def other_shapes() -> Iterator[Row]:
    ames = pd.read_csv(mirror() / "wild" / "ames_kaggle_train.csv").drop(columns="Id")
    shapes = {
        "tall": (generated(100_000, 10), "y", 20),
        "wide": (pd.read_csv(mirror() / "wild" / "peach_spectra_brix.csv"), "Brix", 100),
        "tiny": (
            pd.read_csv(mirror() / "mtcars.csv", index_col=0).reset_index(drop=True),
            "mpg",
            100,
        ),
        "mostly categorical": (pd.get_dummies(ames, dtype=int).fillna(0), "SalePrice", 100),
    }
    for shape, (frame, target, trees) in shapes.items():
        grid = {"max_features": [0.33, 1.0], "min_samples_leaf": [1, 5, 20], "n_estimators": trees}
        settings = {"data": "", "target": target, "cv": {"folds": 4}, "models": {"forest": grid}}
        study = Study.model_validate(settings | {"split": {"duplicates": "independent"}})
        task = Task(study, "forest", split_table(type_frame(frame, study.data), study), CORES)
        x, y, theirs = task.train_matrix, task.split.train_target, []
        for library in PEERS:
            estimator, jobs = notebook.forest(library)
            with threadpool_limits(CORES):
                warm_up = notebook.grid_search(estimator, [{"n_estimators": 1}], 4, jobs)
                warm_up.fit(x[:50], y[:50])
                search = notebook.grid_search(estimator, task.candidates, 4, jobs)
                theirs.append(timed(partial(search.fit, x, y)))
        label = f"forest search, {shape} ({len(frame):,} x {x.shape[1]})"
        yield compared(label, our_search(task), theirs)


def workflow_costs(scratch: Path) -> Iterator[Row]:
    done, empty = scratch / "report", scratch / "empty"
    empty.mkdir()
    (empty / "Snakefile").touch()
    idle = min(snakemake(done, "--configfile", CONFIG) for _ in range(5))
    bare = timed(lambda: run(BIN / "snakemake", "--cores", "8", cwd=empty), repeats=5)
    yield ["a run with nothing to do", f"{idle:.2f} s, {idle / bare:.2f} x an empty Snakefile"]
    peak = max(cost.megabytes for cost in job_costs(done / "results" / "california").values())
    yield ["peak memory of any job", f"{peak:.0f} MB"]
    edited = scratch / "edited.yaml"
    edited.write_text(CONFIG.read_text().replace("to: 1, steps: 11", "to: 0.9, steps: 11"))
    yield [
        "Lasso's alphas edited, to the new report",
        f"{snakemake(done, '--configfile', edited):.1f} s",
    ]
    sweep = "from foldwise.families.forest.kernel import sweep; import numpy as n; "
    sweep += "x = n.eye(4, dtype='f'); sweep([{}], x, n.arange(4.0), x, 1)"
    os.environ["NUMBA_CACHE_DIR"] = str(scratch / "numba")
    cold, warm = (timed(lambda: run(sys.executable, "-c", sweep)) for _ in range(2))
    yield ["compiling the forest kernel, once per install", f"{cold - warm:.1f} s"]


def main() -> None:
    header = ["work", "foldwise, s", *(cell for peer in PEERS for cell in (f"{peer}, s", "x"))]
    with TemporaryDirectory() as folder:
        print_table(
            header, (row for rows in (california(Path(folder)), other_shapes()) for row in rows)
        )
        print_table(["California", "cost"], workflow_costs(Path(folder)))


if __name__ == "__main__":
    main()
