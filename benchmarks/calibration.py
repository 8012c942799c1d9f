"""Do the intervals, the expected error and the verdict hold up? Seeded simulations of known truth.

`python -m benchmarks.calibration [PART] [FOLDER]`, where PART is `defaults` or `verdict`. FOLDER
keeps the studies, so that a second run does only the steps whose code has changed.
"""

import sys
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import foldwise
from benchmarks.harness import print_table
from foldwise.config.settings import Study
from foldwise.steps.performing import perform_until
from foldwise.steps.workspace import Workspace

DATA_SETS = {100: 30, 1000: 8}
QUICK_DATA_SETS = 400
FRESH_ROWS = 5000
Random = np.random.RandomState
NOISES: dict[str, Callable[[Random, np.ndarray], np.ndarray]] = {
    "even": lambda random, mean: mean + random.normal(size=len(mean)),
    "growing": lambda random, mean: mean * (1 + 0.15 * random.normal(size=len(mean))),
    "skewed": lambda random, mean: mean * random.lognormal(-0.18, 0.6, len(mean)),
    "heavy-tailed": lambda random, mean: mean + random.standard_t(2.5, len(mean)),
    "mostly zero": lambda random, mean: (
        random.gamma(2, mean) * (random.rand(len(mean)) < mean / 40)
    ),
}


def study_of(frame: pd.DataFrame, folder: Path, **settings: Any) -> foldwise.FinishedStudy:
    """By the workflow's own steps, as far as the verdict."""
    study = Study.model_validate({"data": "table", "target": "y"} | settings)
    workspace = Workspace("study", study, folder / "study", folder / "table")
    folder.mkdir(parents=True, exist_ok=True)
    frame.to_parquet(workspace.data_file)
    perform_until(workspace, "cross_validate")
    return foldwise.load(workspace.folder)


def curved_table(random: Random, rows: int, noise: str) -> pd.DataFrame:
    a, b = random.normal(5, 1.5, rows).clip(0), random.uniform(1, 10, rows)
    c = random.normal(size=rows)
    return pd.DataFrame({"a": a, "b": b, "c": c, "y": NOISES[noise](random, 1 + a + 0.1 * b**2)})


def with_every_default(noise: str, typo: bool, rows: int, seed: int, home: Path) -> list[float]:
    """On fresh rows: the coverage, and the expected error over the true one."""
    random = Random([seed, rows, typo, list(NOISES).index(noise)])
    frame, fresh = (curved_table(random, count, noise) for count in (rows, FRESH_ROWS))
    frame.loc[7, "b"] *= 10 if typo else 1
    study = study_of(frame, home / f"{noise}-{typo}-{rows}-{seed}")
    predicted = study.predict(fresh)
    true = np.sqrt(np.mean((predicted["prediction"] - fresh["y"]) ** 2))
    covered = fresh["y"].between(predicted["lower"], predicted["upper"]).mean()
    return [covered, study.summary["expected_rmse"] / true]


def defaults(home: Path) -> Iterator[list[Any]]:
    for noise, typo in product(NOISES, (False, True)):
        row = [noise, "yes" if typo else "no"]
        for rows, count in DATA_SETS.items():
            runs = (delayed(with_every_default)(noise, typo, rows, at, home) for at in range(count))
            covered, ratio = np.transpose(Parallel(n_jobs=-1)(runs))
            row += [f"{covered.mean():.1%}", f"{np.median(ratio):.2f} ({ratio.max():.2f})"]
        yield row


def normal_table(random: Random, rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")


def using(*columns: str, family: str = "ols") -> dict[str, Any]:
    named = {"degree": 1} if family == "ols" else {"min_samples_leaf": 10}
    return {"family": family, "features": {"use": list(columns)}} | named


def equals_are_parted(random: Random, folder: Path, family: str, noise: str) -> bool:
    """Each model sees one of two equally strong features."""
    frame = normal_table(random, 500, 2)
    frame["y"] = NOISES[noise](random, (frame["x0"] + frame["x1"]).to_numpy())
    models = {"a": using("x0", family=family), "b": using("x1", family=family)}
    board = study_of(frame, folder, models=models).leaderboard.set_index("model")
    return "worse" in board.loc[["a", "b"], "verdict"].tolist()


def worse_is_caught(random: Random, folder: Path, ratio: float, wild: bool) -> list[bool]:
    """Whether a model with `ratio` times the RMSE is `worse`, and whether it lost all ten folds."""
    frame = normal_table(random, 500, 2)
    frame["x1"] = random.standard_t(3, 500) / 3**0.5 if wild else frame["x1"]
    frame["y"] = frame["x0"] + (ratio**2 - 1) ** 0.5 * frame["x1"] + random.normal(size=500)
    board = study_of(frame, folder, models={"a": using("x0", "x1"), "b": using("x0")}).leaderboard
    rival = board.set_index("model").loc["b"]
    return [rival["verdict"] == "worse", rival["folds_lost"] == 10]


def errors_on_noise(random: Random, folder: Path) -> list[float]:
    """Corrected, uncorrected and true RMSE of the winner among 100 random trees and the mean."""
    frame = normal_table(random, 200, 20).assign(y=random.normal(size=200))
    trees = {"max_features": 2, "max_depth": 2, "min_samples_leaf": 20}
    models = {"tree": trees | {"random_state": {"from": 1, "to": 100}}}
    study = study_of(frame, folder, models=models, split={"test_size": 0})
    true = np.sqrt(1 + np.mean(study.model().predict(normal_table(random, FRESH_ROWS, 20)) ** 2))
    return [study.summary["expected_rmse"], study.summary["cv_rmse"], true]


def verdict(home: Path) -> Iterator[list[str]]:
    def repeated(simulate: Any, *arguments: Any, count: int = QUICK_DATA_SETS) -> np.ndarray:
        folder = home / "-".join(map(str, [simulate.__name__, *arguments]))
        runs = (delayed(simulate)(Random(at), folder / str(at), *arguments) for at in range(count))
        return np.array(Parallel(n_jobs=-1)(runs))

    for family, noise in (("ols", "even"), ("tree", "even"), ("ols", "heavy-tailed")):
        share = repeated(equals_are_parted, family, noise).mean()
        yield [f"one of two equal models is `worse` ({family}, {noise} noise)", f"{share:.1%}"]
    yield [
        "a model 20% worse is `worse`",
        f"{repeated(worse_is_caught, 1.2, False)[:, 0].mean():.1%}",
    ]
    caught, lost_all = repeated(worse_is_caught, 1.5, True).T
    yield ["a model 50% worse, with wild folds, is `worse`", f"{caught.mean():.1%}"]
    yield [
        f"the same, in the {lost_all.sum()} where it lost every fold",
        f"{caught[lost_all].mean():.1%}",
    ]
    corrected, uncorrected, true = repeated(errors_on_noise, count=100).mean(axis=0)
    yield ["`expected_rmse` on pure noise, against the true error", f"{corrected / true - 1:+.1%}"]
    yield ["the uncorrected `cv_rmse`, against the true error", f"{uncorrected / true - 1:+.1%}"]


def main(part: str = "", folder: str = "") -> None:
    with TemporaryDirectory() as scratch:
        home = Path(folder or scratch).absolute()
        if part in "defaults":
            measures = ("coverage", "expected / true")
            header = [f"{measure}, {rows:,} rows" for rows in DATA_SETS for measure in measures]
            print_table(["noise", "typo", *header], defaults(home))
        if part in "verdict":
            print_table(["case", "measured"], verdict(home))


if __name__ == "__main__":
    main(*sys.argv[1:3])
