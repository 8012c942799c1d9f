"""Scores in the user's own measure."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics
from tests.studies import houses, run_on

from foldwise.config.metrics import METRICS
from foldwise.errors import InputError
from foldwise.families.blend import weigh
from foldwise.features.regressors import BestConstant
from foldwise.fitting.scores import Scoring

ORACLES = {
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "mape": metrics.mean_absolute_percentage_error,
    "poisson": metrics.mean_poisson_deviance,
}
FOLDS = {"folds": 3}


def skewed(rows=300, seed=0):
    frame, random = houses(rows, seed), np.random.RandomState(seed + 9)
    prices = np.exp(frame["y"] / 3 + random.normal(0, 0.3, rows))
    return frame.assign(y=prices, w=random.gamma(2, size=rows))


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("metric", METRICS)
def test_every_score_is_scikit_learns(metric, weight):
    models = {"ols": {"degree": [1, 2]}, "tree": {}, "blend": {}}
    run = run_on(skewed(), metric=metric, weight=weight, cv=FOLDS, models=models)
    train, test, board = run.split.train, run.split.test, run.leaderboard

    def score(name, rows, predicted):
        return ORACLES[name](rows["y"], predicted, sample_weight=rows[weight] if weight else None)

    assert board["cv_score"].is_monotonic_increasing
    for model in board.index:
        folds = [run.split.folds.validation(fold) for fold in range(3)]
        out_of_fold, pipeline = run.record(model).out_of_fold[0], run.pipeline(model)
        curve = run.rows("learning_curves", model).iloc[-1]
        for column, name in (("score", metric), ("rmse", "rmse")):
            cv = np.mean([score(name, train.take(at), out_of_fold[at]) for at in folds])
            on_train, on_test = (score(name, one, pipeline.predict(one)) for one in (train, test))
            found = board.loc[model, [f"{rows}_{column}" for rows in ("cv", "train", "test")]]
            assert found.tolist() == approx([cv, on_train, on_test]), model
            assert curve[f"cv_{column}"] == approx(cv)
    summary = run.summary
    assert (summary["metric"], summary["test_score"]) == (
        metric,
        approx(board["test_score"].iloc[0]),
    )
    assert summary["cv_score"] * 0.95 < summary["expected_score"] < summary["floor_score"]
    assert run.tables["bias_variance"].empty == (metric != "rmse")
    page = (run.after("report") / "report.html").read_text()
    assert f"CV {METRICS[metric].label}" in page
    assert ("CV RMSE" in page) == (metric == "rmse")


@pytest.mark.parametrize("metric", METRICS)
@given(seed=st.integers(0, 999), rows=st.integers(2, 40))
def test_the_floor_is_the_best_constant(metric, seed, rows):
    target, weights = np.random.RandomState(seed).lognormal(size=(2, rows))
    best = BestConstant(metric).fit(None, target, weights).constant_
    scoring = Scoring(METRICS[metric], target, weights)
    others = np.array([*target, best * 0.99, best * 1.01])[:, None]
    assert scoring.score(best - target) <= scoring.score(others - target).min() * (1 + 1e-12)


@pytest.mark.parametrize("metric", METRICS)
def test_the_blends_weights_are_the_best_for_the_metric(metric):
    random = np.random.RandomState(0)
    target = random.lognormal(size=500)
    errors = target * (random.lognormal([[0], [0.3], [9]], [[0.6], [0.2], [1]], (3, 500)) - 1)
    scoring = Scoring(METRICS[metric], target, random.gamma(2, size=500))
    mixes = np.array([[share, 1 - share, 0] for share in np.linspace(0, 1, 201)])
    assert (
        scoring.score(weigh(errors, scoring) @ errors)
        <= 1.0005 * scoring.score(mixes @ errors).min()
    )


@pytest.mark.parametrize("family", ["ols", "forest", "boosting"])
def test_a_default_search_aims_at_the_percent_error(family):
    settings = {"features": {"drop": "w"}, "cv": {"folds": 2}, "models": [family]}
    plain, aimed = (run_on(skewed(), metric=metric, **settings) for metric in ("rmse", "mape"))
    new = skewed(3000, seed=1)
    before, after = (
        ORACLES["mape"](new["y"], one.pipeline(family).predict(new)) for one in (plain, aimed)
    )
    assert after < 0.95 * before


def test_a_straight_line_keeps_its_own_scale_under_percent_error():
    frame = houses().assign(y=lambda table: 1 + 9 * table["b"] + table["y"] / 1e3)
    run = run_on(frame, metric="mape", cv=FOLDS, models=["ols"])
    assert "target_transform" not in run.summary["params"]
    assert any("log" in params for params in run.tables["candidates"]["params"])


def test_under_poisson_every_prediction_is_positive():
    frame = houses().assign(y=lambda table: np.maximum(table["a"] - 5, 0).round())
    models = {"ols": {"degree": 1}, "tree": {"min_samples_leaf": 1}, "blend": {}}
    run = run_on(frame, metric="poisson", cv=FOLDS, models=models)
    assert np.isfinite(run.leaderboard[["cv_score", "test_score"]]).all(axis=None)
    for model in ("ols", "tree"):
        lowest = run.pipeline(model).predict(frame).min()
        assert lowest == approx(run.split.train_target.mean() / 1000)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"metric": "mape"},
            "^metric: mape cannot score a target that is 0, as 'y' is in 2 rows. Use",
        ),
        ({"metric": "Poisson"}, "^metric: .* negative, as 'y' is in 1 row. Use"),
        ({"bounds": [0, None]}, "^bounds: 'y' lies outside them in 1 row"),
        ({"weight": "bad"}, "^weight: 'bad' is missing in 1 row and negative in 2 rows. Correct"),
        ({"weight": "zero"}, "^weight: 'zero' is 0 in all 200 rows"),
        ({"weight": "kind"}, "^weight: 'kind' does not hold numbers"),
        ({"weight": "y"}, "^weight: 'y' is a target"),
    ],
)
def test_what_cannot_be_scored_is_refused_with_its_rows(settings, message):
    frame = houses().assign(bad=1.0, zero=0)
    frame.loc[:2, ["y", "bad"]] = [[0, -1], [0, -2], [-3, np.nan]]
    with pytest.raises(InputError, match=message):
        run_on(frame, **settings)


def test_percent_error_pays_on_used_cars(mirror):
    cars = pd.read_csv(mirror / "field" / "used_cars_india.csv", nrows=1500)
    settings = {
        "target": "selling_price",
        "cv": {"folds": 2},
        "models": ["ridge", "forest", "blend"],
    }
    plain, aimed = (run_on(cars, metric=metric, **settings) for metric in ("rmse", "mape"))
    predicted = plain.record(plain.summary["winner"]).on_test
    assert aimed.summary["test_score"] < 0.95 * ORACLES["mape"](plain.split.test_target, predicted)
    assert json.loads(aimed.leaderboard.loc["forest", "params"])["target_transform"] == "log"
