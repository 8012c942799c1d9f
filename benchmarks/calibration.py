"""Does the verdict hold up? Seeded simulations in which the truth is known."""

from collections.abc import Iterator
from contextlib import contextmanager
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

DATA_SETS = 400
FRESH_ROWS = 20_000


@contextmanager
def study_of(frame: pd.DataFrame, **settings: Any) -> Iterator[foldwise.FinishedStudy]:
    """By the workflow's own steps, as far as the verdict."""
    study = Study.model_validate({"data": "table", "target": "y"} | settings)
    with TemporaryDirectory() as scratch:
        workspace = Workspace("study", study, Path(scratch, "study"), Path(scratch, "table"))
        frame.to_parquet(workspace.data_file)
        perform_until(workspace, "cross_validate")
        yield foldwise.load(workspace.folder)


def called_worse(frame: pd.DataFrame, models: dict[str, Any]) -> set[str]:
    with study_of(frame, models=models) as study:
        return set(study.leaderboard.query("verdict == 'worse'")["model"])


def normal_table(random: np.random.RandomState, rows: int, columns: int) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")


def using(*columns: str, family: str = "ols") -> dict[str, Any]:
    named = {"degree": 1} if family == "ols" else {"min_samples_leaf": 10}
    return {"family": family, "features": {"use": list(columns)}} | named


def equals_are_parted(seed: int, family: str) -> bool:
    """Each model sees one of two equally strong features."""
    random = np.random.RandomState(seed)
    frame = normal_table(random, 500, 2)
    frame["y"] = frame["x0"] + frame["x1"] + random.normal(size=500)
    models = {"a": using("x0", family=family), "b": using("x1", family=family)}
    return bool({"a", "b"} & called_worse(frame, models))


def worse_is_caught(seed: int) -> bool:
    """Without its second feature, a model's RMSE is sqrt(1 + 0.44) = 1.2 times the other's."""
    random = np.random.RandomState(seed)
    frame = normal_table(random, 500, 2)
    frame["y"] = frame["x0"] + 0.44**0.5 * frame["x1"] + random.normal(size=500)
    models = {"a": using("x0", "x1"), "b": using("x0")}
    return "b" in called_worse(frame, models)


def errors_on_noise(seed: int) -> tuple[float, float, float]:
    """Corrected, uncorrected and true RMSE of the winner among 100 random trees and the mean."""
    random = np.random.RandomState(seed)
    frame = normal_table(random, 200, 20).assign(y=random.normal(size=200))
    trees = {"max_features": 2, "max_depth": 2, "min_samples_leaf": 20}
    models = {"tree": trees | {"random_state": {"from": 1, "to": 100}}}
    with study_of(frame, models=models, split={"test_size": 0}) as study:
        summary, predictions = (
            study.summary,
            study.model().predict(normal_table(random, FRESH_ROWS, 20)),
        )
    return summary["expected_rmse"], summary["cv_rmse"], np.sqrt(1 + np.mean(predictions**2))


def coverage(seed: int, rows: int) -> float:
    """With noise that has heavy tails and grows with a feature."""
    random = np.random.RandomState(seed)
    frame = normal_table(random, rows, 3)
    noise = random.standard_t(4, rows) * np.exp(frame["x1"] / 3)
    frame["y"] = frame["x0"] ** 2 + frame["x1"] + noise
    with study_of(frame, models={"ols": {"degree": [1, 2]}, "tree": {}}) as study:
        return study.summary["coverage"]


def mean_of(simulate: Any, *arguments: Any) -> Any:
    runs = (delayed(simulate)(seed, *arguments) for seed in range(DATA_SETS))
    return np.mean(Parallel(n_jobs=-1)(runs), axis=0)


def measure() -> Iterator[list[str]]:
    for family in ("ols", "tree"):
        share = mean_of(equals_are_parted, family)
        yield [
            f"one of two equal models ({family}) is called `worse`",
            "at most 5%",
            f"{share:.1%}",
        ]
    yield [
        "a model 20% worse on 500 rows is caught",
        "at least 90%",
        f"{mean_of(worse_is_caught):.1%}",
    ]
    corrected, uncorrected, true = mean_of(errors_on_noise)
    yield [
        "`expected_rmse` on noise, against the true error",
        "within 3%",
        f"{corrected / true - 1:+.1%}",
    ]
    yield [
        "the uncorrected `cv_rmse`, against the true error",
        "",
        f"{uncorrected / true - 1:+.1%}",
    ]
    for rows in (100, 500):
        yield [f"90% intervals cover, {rows} rows", "88% to 93%", f"{mean_of(coverage, rows):.1%}"]


if __name__ == "__main__":
    print_table([f"over {DATA_SETS} data sets", "aim", "measured"], measure())
