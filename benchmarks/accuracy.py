"""Every default's test RMSE on the public tables: `python -m benchmarks.accuracy CHECKOUT [PART]`.

CHECKOUT is another work tree in which `make setup` has run. PART picks the tables by their names.
AutoGluon's figures are those that TabArena publishes for version 1.4, after four hours.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.harness import ROOT, print_table
from benchmarks.public import fit_all, predicted, studies

SEEDS = (1, 2, 3)
ONE_SEED = ("tabarena", "kin8nm", "yacht", "tecator", "coffee")
AUTOGLUON = {
    "tabarena-concrete": 4.0688,
    "tabarena-diamonds": 513.56,
    "tabarena-houses": 0.20533,
    "tabarena-wine": 0.59207,
}


def error_of(checkout: Path, folder: Path, settings: dict[str, Any], test: str | None) -> float:
    fit_all(checkout, folder, {"study": (settings, test)})
    if test:
        rows = predicted(checkout, folder / "results" / "study", test)
        actual = rows.rename(columns=str.strip)[settings["target"].strip()]
        return float(np.sqrt(np.mean((rows["prediction"] - actual) ** 2)))
    return json.loads((folder / "results" / "study" / "summary.json").read_text())["test_rmse"]


def measure(earlier: Path, part: str) -> Iterator[list[Any]]:
    for name, (settings, test) in studies().items():
        if part not in name:
            continue
        errors = []
        for seed in SEEDS[:1] if any(one in name for one in ONE_SEED) else SEEDS:
            seeded = settings | {"split": settings.get("split", {}) | {"seed": seed}}
            with TemporaryDirectory() as before, TemporaryDirectory() as now:
                pair = (earlier, before), (ROOT, now)
                errors.append([error_of(one, Path(home), seeded, test) for one, home in pair])
        before, now = np.mean(errors, axis=0)
        against = f"{now / AUTOGLUON[name]:.3f}" if name in AUTOGLUON else ""
        yield [name, len(errors), f"{now:,.5g}", f"{now / before:.3f}", against]


if __name__ == "__main__":
    header = ["table", "seeds", "test RMSE", "to the earlier", "to AutoGluon"]
    print_table(header, measure(Path(sys.argv[1]).resolve(), "".join(sys.argv[2:3])))
