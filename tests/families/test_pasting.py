"""A model's reported parameters, pasted into a config, give that model."""

import json

import numpy as np
import pytest
from pytest import approx
from tests.studies import houses, run_on


@pytest.fixture(scope="module")
def runs():
    frame = houses(90).assign(y=lambda rows: np.exp(rows["y"] / 4))
    searched = run_on(frame, cv={"folds": 2})
    models = {name: json.loads(text) for name, text in searched.leaderboard["params"].items()}
    models = {
        name: one | {"limited": name not in ("mean", "blend")} for name, one in models.items()
    }
    return searched, run_on(frame, cv={"folds": 2}, models=models)


def test_every_default_model(runs):
    searched, pasted = runs
    rows = houses(40, seed=1).assign(b=lambda rows: 3 * rows["b"])
    assert len(searched.study.models) == 11
    for name in searched.study.models:
        expected = searched.pipeline(name).predict(rows)
        assert pasted.pipeline(name).predict(rows) == approx(expected, rel=1e-6), name
