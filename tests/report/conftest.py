import json
import shutil

import numpy as np
import pandas as pd
import pytest
from tests.studies import run_example, run_study

from foldwise.config.settings import Study
from foldwise.store.tables import load_table, save_table

SCRIPT, DOLLARS, TARGET = "<script>alert(1)</script>", "$a_b$ & c", "$y^$ <i>"


@pytest.fixture(scope="session")
def typed():
    """The names in `study` that markup or mathematics would swallow."""
    return SCRIPT, DOLLARS, TARGET


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A finished study to which every figure applies. Do not change it: use `edited`."""
    home, random, rows = tmp_path_factory.mktemp("report"), np.random.RandomState(0), 150
    inches = random.normal(size=rows)
    table = pd.DataFrame(
        {
            SCRIPT: random.uniform(-2, 2, rows),
            DOLLARS: random.choice(["_low", "$5 to $9", "<b>high</b>"], rows),
            "inches": inches,
            "cm": inches * 2.54,
            "latitude": random.uniform(40, 42, rows),
            "longitude": random.uniform(3, 6, rows),
        }
    )
    table[TARGET] = table[SCRIPT] ** 3 + 3 * (table[DOLLARS] == "_low") + random.normal(size=rows)
    table.to_csv(home / "odd.csv", index=False)
    models = {
        "curve": {"family": "ols", "degree": [1, 2, 3, 9], "features": {"use": [SCRIPT]}},
        "lasso": {"alpha": [0.01, 0.1, 1]},
        "tree": {"max_depth": [2, 4]},
        "broken": {"estimator": "sklearn.neighbors.KNeighborsRegressor", "n_neighbors": 5000},
    }
    settings = {"data": str(home / "odd.csv"), "target": TARGET, "models": models}
    run = run_study(Study.model_validate(settings))
    yield run.after("report")


@pytest.fixture(scope="session")
def heights(mirror):
    run = run_example("heights", mirror)
    yield run.after("report")


class Edited:
    """A copy of the study whose results a test rewrites, to reach cases that are costly to fit."""

    def __init__(self, folder):
        self.folder = folder

    def summary(self, **changes):
        path = self.folder / "summary.json"
        path.write_text(json.dumps(_merged(json.loads(path.read_text("utf-8")), changes)))

    def table(self, name, change):
        save_table(change(load_table(self.folder, name)), self.folder / "tables" / f"{name}.csv")

    def leaderboard(self, model, **cells):
        def change(board):
            return board.assign(
                **{name: board[name].mask(board["model"] == model, cells[name]) for name in cells}
            )

        self.table("leaderboard", change)


def _merged(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict) and new):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}


@pytest.fixture
def edited(study, tmp_path):
    return Edited(shutil.copytree(study, tmp_path / "copy"))
