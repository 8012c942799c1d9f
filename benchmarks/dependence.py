"""Do the intervals and the expected error hold where rows are not independent? Every default runs.

`python -m benchmarks.dependence [COUNT] [FOLDER]` simulates so many tables of each kind. FOLDER
keeps the studies, so that a second run does only the steps whose code has changed.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks.calibration import Random, study_of
from benchmarks.harness import print_table

KNOWN_DAYS, LATER_DAYS = 300, 100
GROUPS, ROWS_IN_A_GROUP, FRESH_GROUPS = 6, 30, 500
SERIES: dict[str, Callable[[Random, np.ndarray], np.ndarray]] = {
    "random walk": lambda random, days: np.cumsum(random.normal(0, 2, len(days))),
    "trend": lambda random, days: 0.3 * days + random.normal(0, 2, len(days)),
    "season": lambda random, days: (
        10 * np.sin(2 * np.pi * days / 7) + random.normal(0, 2, len(days))
    ),
}


def measured(study: Any, fresh: pd.DataFrame, period: int) -> list[float]:
    """Coverage in the first `period` rows and in all, and their error against the expected one."""
    predicted = study.predict(fresh)
    covered = fresh["y"].between(predicted["lower"], predicted["upper"])
    error = np.sqrt(np.mean((predicted["prediction"] - fresh["y"])[:period] ** 2))
    low, high = study.summary["expected_rmse_interval"]
    return [covered[:period].mean(), covered.mean(), low <= error <= high, high / low]


def in_time(kind: str, seed: int, home: Path, **settings: Any) -> list[float]:
    random, days = Random([seed, list(SERIES).index(kind)]), np.arange(KNOWN_DAYS + LATER_DAYS)
    frame = pd.DataFrame({"date": pd.date_range("2020-01-01", periods=len(days))})
    frame = frame.assign(a=random.normal(size=len(days)), y=200 + SERIES[kind](random, days))
    settings = {"split": {"time": "date"}} | settings
    study = study_of(frame[:KNOWN_DAYS], home / f"{kind}-{seed}", **settings)
    reach = study.summary["prediction_interval"]["band"]["growth"]["reach"]
    return measured(study, frame[KNOWN_DAYS:], reach)


def in_groups(kind: str, seed: int, home: Path, **settings: Any) -> list[float]:
    random = Random(seed)

    def table(groups: int, each: int) -> pd.DataFrame:
        group, a = np.repeat(np.arange(groups), each), random.normal(size=groups * each)
        noise = random.normal(0, 2, groups)[group] + random.normal(size=len(a))
        return pd.DataFrame({"g": group, "a": a, "y": 50 + 2 * a + noise})

    known, fresh = table(GROUPS, ROWS_IN_A_GROUP), table(FRESH_GROUPS, 2)
    study = study_of(known, home / f"{kind}-{seed}", split={"group": "g"}, **settings)
    return measured(study, fresh, len(fresh))


def cases(count: int, home: Path, **settings: Any) -> Iterator[list[str]]:
    for kind, simulate in (dict.fromkeys(SERIES, in_time) | {"6 groups": in_groups}).items():
        runs = (delayed(simulate)(kind, seed, home, **settings) for seed in range(count))
        *shares, widths = np.transpose(Parallel(n_jobs=-1)(runs))
        yield [kind, *(f"{one.mean():.1%}" for one in shares), f"{np.median(widths):.1f}"]


def main(count: str = "200", folder: str = "") -> None:
    header = ["table", "coverage, next period", f"coverage, {LATER_DAYS} days"]
    header += ["error inside its interval", "that interval's high / low"]
    with TemporaryDirectory() as scratch:
        print_table(header, cases(int(count), Path(folder or scratch).absolute()))


if __name__ == "__main__":
    main(*sys.argv[1:3])
