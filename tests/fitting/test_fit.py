import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.base import clone
from tests.studies import houses, run_on

from foldwise.fitting.fit import fit_model, search_folds
from foldwise.splitting import dividing

FOLDS = {"folds": 3}


def messy():
    random = np.random.RandomState(2)
    frame = houses(300).assign(
        street=[f"street {number}" for number in random.randint(130, size=300)],
        day=pd.Timestamp("2020-01-01") + pd.to_timedelta(random.randint(900, size=300), "D"),
        empty=np.nan,
    )
    frame.loc[::11, ["a", "kind", "day"]] = None
    frame.loc[5, "kind"] = "castle"
    return frame


@pytest.fixture(scope="module")
def every_family():
    return run_on(messy(), cv=FOLDS)


def test_every_default_family_fits_a_messy_table(every_family):
    board = every_family.leaderboard
    assert len(board) == 11
    assert board["cv_rmse"].is_monotonic_increasing
    assert (board["cv_rmse"].drop("mean") < 0.6 * board.loc["mean", "cv_rmse"]).all()
    curves = every_family.tables["learning_curves"].groupby("model")
    assert curves.size().to_dict() == dict.fromkeys(board.index, 5)
    assert curves["cv_rmse"].last()[board.index].tolist() == approx(board["cv_rmse"].tolist())


def test_saved_models_take_raw_rows_in_any_order_with_anything_new(every_family):
    test = every_family.split.test
    new = test.head(3).assign(kind=["igloo", None, "LOFT "], b=[np.nan, 1e39, np.inf], street="?")
    for name in every_family.study.models:
        pipeline = every_family.pipeline(name)
        reordered = test.drop(columns="y").iloc[:, ::-1]
        assert pipeline.predict(reordered) == approx(every_family.record(name).on_test), name
        assert np.isfinite(pipeline.predict(new)).all(), name


@pytest.mark.parametrize("name", ["lasso", "forest", "kernel", "network", "boosting", "blend"])
def test_a_saved_model_can_be_cloned_and_fitted_again(every_family, name):
    train, test = every_family.split.train, every_family.split.test
    again = clone(every_family.pipeline(name)).fit(train, train["y"])
    assert again.predict(test) == approx(every_family.record(name).on_test)


def test_a_category_of_noise_is_not_learned():
    """Without cross-fitting, a mean over two rows would all but give the target away."""
    frame = houses(600, noise=2).drop(columns="kind")
    noisy = frame.assign(tag=[f"t{row // 2}" for row in range(600)])
    for family in ("ols", "forest"):
        runs = (run_on(one, cv=FOLDS, models=[family]) for one in (frame, noisy))
        clean, tagged = (run.leaderboard.loc[family, "cv_rmse"] for run in runs)
        assert tagged < 1.05 * clean


@pytest.mark.parametrize("transform", ["log", "log1p"])
def test_a_transformed_target_is_scored_in_its_own_units(transform):
    frame = houses().drop(columns="kind")
    undo = np.exp if transform == "log" else np.expm1
    frame["y"] = undo(0.3 * frame["a"] + 0.1 * frame["b"] + 1)
    run = run_on(frame, target_transform=transform, models={"ols": {"degree": 1}, "tree": {}})
    assert run.leaderboard.loc["ols", "cv_rmse"] < 1e-9
    assert run.pipeline("ols").predict(frame) == approx(frame["y"])
    assert run.coefficients("ols")["coefficient"].tolist() == approx([1, 0.3, 0.1])
    assert run.tables["tree_nodes"]["value"].between(frame["y"].min(), frame["y"].max()).all()


def test_a_model_that_fails_is_a_row_with_its_reason():
    knn = {"estimator": "sklearn.neighbors.KNeighborsRegressor"}
    models = {"all": knn | {"n_neighbors": 999}, "some": knn | {"n_neighbors": [30, 999]}}
    run = run_on(houses(), models=models | {"blend": {}})
    board = run.leaderboard
    assert board.index[-1] == "all"
    assert board.loc["all", "verdict"] == "failed"
    assert "n_neighbors" in board.loc["all", "note"]
    assert json.loads(board.loc["some", "params"]) == {"n_neighbors": 30}
    assert "1 of 2 candidates failed" in board.loc["some", "note"]
    assert run.summary["failed"] == ["all"]
    assert np.isfinite(board.loc["blend", "cv_rmse"])


def test_shards_give_the_same_numbers():
    run = run_on(houses(), models={"forest": {"n_estimators": 5, "max_depth": [2, 5]}})
    shards = [search_folds(run.task("forest"), part, 3) for part in (2, 0, 1)]
    gathered = fit_model(run.task("forest"), shards)[0]
    assert np.array_equal(gathered.block_score, run.record("forest").block_score)
    assert gathered.tables == run.record("forest").tables


@pytest.mark.parametrize(
    "settings",
    [
        {"split": {"group": "subject"}, "cv": {"folds": 3, "repeats": 2}},
        {"split": {"group": "subject"}, "cv": {"folds": "loo"}},
        {"split": {"time": "subject"}, "cv": FOLDS},
        {"split": {"test_size": 0}, "cv": {"folds": "loo"}},
    ],
)
def test_every_design_gives_a_whole_answer(settings):
    frame = houses(90).assign(subject=np.arange(90) // 5)
    run = run_on(frame, models=["ols", "lasso", "tree", "blend"], **settings)
    assert run.leaderboard[["cv_rmse", "cv_se", "gap_low", "gap_high"]].notna().all(axis=None)
    assert run.tables["learning_curves"].notna().all(axis=None)
    assert 0.2 < run.summary["expected_rmse"] < 0.4 * frame["y"].std()


def test_default_searches_share_a_sample_of_a_large_table(monkeypatch):
    monkeypatch.setattr(dividing, "SAMPLE_ROWS", 150)
    run = run_on(houses(500), models={"lasso": {}, "tree": {}, "ols": {"degree": 2}, "blend": {}})
    searched = {name: model["searched_rows"] for name, model in run.summary["models"].items()}
    assert searched == dict.fromkeys(["mean", "lasso", "tree", "blend"], 150) | {"ols": 400}
    assert run.pipeline("tree")[-1].regressor_[-1].tree_.n_node_samples[0] == 400
    assert run.leaderboard.loc["tree", "verdict"] == "worse"


def test_a_large_category_is_never_expanded_on_a_small_resample():
    task = run_on(messy(), models={"ols": {"degree": 1}}, features={"use": "street"}).task("ols")
    problem = task.search.problem
    encoder = task.search.steps({})[0][1]
    assert encoder.fit_transform(problem.matrix[:30], problem.target[:30]).shape == (30, 1)


def test_a_diagnostic_that_fails_leaves_the_model_sound(monkeypatch):
    monkeypatch.setattr("foldwise.families.bases.linear.describe_terms", lambda *_: 1 / 0)
    run = run_on(houses(), models={"ols": {"degree": 1}})
    assert run.summary["winner"] == "ols"
    assert "Its description could not be made" in run.leaderboard.at["ols", "note"]
    assert run.after("report")


def test_named_and_default_searches_are_ranked_on_the_same_rows(monkeypatch):
    monkeypatch.setattr("foldwise.splitting.dividing.SAMPLE_ROWS", 400)
    frame = houses(2000, noise=3)[["a", "y"]]
    frame["y"] = frame["a"] + np.random.RandomState(0).standard_t(2.5, 2000)
    named = {"named": {"family": "ols", "degree": 1}}
    mixed, alone = run_on(frame, models=named | {"ols": {}}), run_on(frame, models=named)
    scores = mixed.leaderboard["cv_rmse"]
    assert scores["named"] == approx(scores["ols"], rel=0.01)
    assert scores["named"] != approx(mixed.cv_rmse("named"), rel=0.03)
    assert alone.leaderboard.at["named", "cv_rmse"] == alone.cv_rmse("named")
