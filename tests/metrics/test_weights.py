"""Weights of rows, in fits, encoders and scores."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder
from sklearn.tree import DecisionTreeRegressor
from tests.studies import houses, run_on

from foldwise.errors import InputError
from foldwise.families.forest.kernel import sweep
from foldwise.features.encoder import Encoder, Encoding
from foldwise.features.slots import Slot
from foldwise.fitting.fit import fit_model
from foldwise.splitting.weights import median_of

FOLDS = {"folds": 3}
MODELS = {
    "ols": {"degree": [1, 2]},
    "ridge": {"degree": [1, 2], "alpha": [0.1, 30]},
    "lasso": {"degree": 2, "alpha": [0.01, 0.1]},
    "elastic_net": {"components": 2, "alpha": [0.001, 0.1]},
    "tree": {"min_samples_leaf": [12, 25]},
    "boosting": {"n_estimators": [5, 20]},
}


def weighted(rows=200):
    return houses(rows).assign(w=np.random.RandomState(7).lognormal(size=rows))


@pytest.mark.parametrize("gaps", [False, True], ids=["shared design", "a design per fold"])
@pytest.mark.parametrize("model", MODELS)
def test_the_fast_searches_agree_with_scikit_learn(model, gaps):
    frame = weighted()
    frame.loc[::9, "a"] *= np.nan if gaps else 1
    models = {"fast": MODELS[model], "plain": MODELS[model] | {"engine": "sklearn"}}
    models = {name: one | {"family": model} for name, one in models.items()}
    run = run_on(frame, weight="w", cv=FOLDS, models=models)
    assert run.out_of_fold("fast") == approx(run.out_of_fold("plain"), rel=1e-6)
    assert run.record("fast").on_test == approx(run.record("plain").on_test, rel=1e-6)
    without = run_on(frame.drop(columns="w"), cv=FOLDS, models=models)
    assert run.out_of_fold("fast") != approx(without.out_of_fold("fast"), rel=1e-3)


def test_leaving_one_out_agrees_with_scikit_learn():
    models = {"ols": {"degree": 2}, "plain": {"family": "ols", "degree": 2, "engine": "sklearn"}}
    run = run_on(weighted(50), weight="w", cv={"folds": "loo"}, models=models)
    assert run.out_of_fold("ols") == approx(run.out_of_fold("plain"))
    y, w = run.split.train[["y", "w"]].to_numpy().T
    assert run.out_of_fold("mean")[0] == approx((y @ w - y * w) / (w.sum() - w))


def test_the_kernel_weighs_rows_as_scikit_learn_does():
    random = np.random.RandomState(0)
    x = random.normal(size=(120, 3)).astype(np.float32)
    y, w = x[:, 0] + random.normal(size=120), random.lognormal(0, 1.5, 120)
    tree = DecisionTreeRegressor(min_samples_leaf=3).fit(x, y, w).predict(x)
    alone = {"n_estimators": 1, "bootstrap": False, "min_samples_leaf": 3}
    assert sweep([alone], x, y, x, 0, weights=w)[0] == approx(tree, abs=1e-5)
    forest = RandomForestRegressor(600, min_samples_leaf=5, random_state=0).fit(x, y, w).predict(x)
    many = [{"n_estimators": 3000, "min_samples_leaf": 5}]
    ours, unweighted = (sweep(many, x, y, x, 0, weights=one)[0] for one in (w, None))
    assert np.std(ours - forest) < 0.03 < 0.2 < np.std(unweighted - forest)


def test_equal_weights_change_nothing_and_rows_of_weight_zero_are_not_there():
    frame, models = houses(120), MODELS | {"forest": {"n_estimators": 5}, "blend": {}}
    junk = houses(30, seed=5).assign(y=1e6, w=0)
    plain = run_on(frame, cv=FOLDS, models=models)
    run = run_on(pd.concat([frame.assign(w=0.3), junk]), weight="w", cv=FOLDS, models=models)
    for table in ("leaderboard", "fold_scores", "learning_curves", "slices", "importance"):
        pd.testing.assert_frame_equal(run.tables[table], plain.tables[table], check_exact=True)
    assert run.summary["prediction_interval"] == plain.summary["prediction_interval"]
    assert run.tables["audit"].set_index("kind").at["weight", "rows"] == 30


@pytest.mark.parametrize("components", [None, 3])
def test_for_least_squares_a_weight_of_two_is_the_row_twice(components):
    frame = houses(90).assign(w=np.random.RandomState(1).randint(1, 4, 90))
    frame.loc[::8, "b"] = np.nan
    models = {"ols": {"degree": 2, "components": components}}
    run = run_on(frame, weight="w", cv=FOLDS, models=models)
    split, task = run.split, run.task("ols")
    rows = np.repeat(np.arange(len(split.train)), split.train["w"])
    repeated = replace(
        split,
        train=split.train.take(rows).assign(w=1),
        folds=split.folds.among(rows),
        sample=np.arange(len(rows)),
    )
    twice, _ = fit_model(replace(task, split=repeated))
    assert run.record("ols").fold_score == approx(twice.fold_score)
    assert run.record("ols").on_test == approx(twice.on_test)
    ours, theirs = (pd.DataFrame(one.tables["coefficients"]) for one in (run.record("ols"), twice))
    pd.testing.assert_frame_equal(ours.drop(columns="thin"), theirs.drop(columns="thin"), rtol=1e-5)


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 4)), min_size=1), st.floats(0.1, 9))
def test_a_weighted_median_is_that_of_the_repeated_rows(pairs, scale):
    values, counts = np.array(pairs).T
    assert median_of(values, counts * scale) == np.median(values.repeat(counts))


def test_a_large_category_gets_scikit_learns_means_and_follows_the_weights():
    random = np.random.RandomState(0)
    x, y = random.randint(40, size=(300, 1)).astype(float), random.normal(size=300)
    encoder = Encoder((Slot("c", "category", tuple(map(str, range(41)))),), Encoding(2))
    oracle = TargetEncoder(target_type="continuous", cv=KFold(5, shuffle=True, random_state=1))
    assert encoder.fit_transform(x, y) == approx(oracle.fit_transform(x, y))
    assert encoder.transform(x - 1) == approx(oracle.transform(x - 1))
    assert encoder.fit(x, y, np.where(y > 0, 100.0, 1)).transform(x).mean() > 0.6


def test_the_weight_is_no_feature_and_an_estimator_without_weights_is_named():
    models = {"ols": {"degree": 1}, "near": {"estimator": "sklearn.neighbors.KNeighborsRegressor"}}
    run = run_on(weighted(), weight="W", cv=FOLDS, models=models)
    assert run.record("ols").sources == ["a", "b", "kind"]
    assert len(run.pipeline("near").predict(houses(3))) == 3
    assert run.leaderboard["note"].dropna().index.tolist() == ["near"]
    page = (run.after("report") / "report.html").read_text()
    assert "Only near took no weights: fitted without them, scored with them." in page
    with pytest.raises(InputError, match="'w' is the weight, so it cannot be a feature"):
        run_on(weighted(), weight="w", features={"use": ["a", "w"]}).task("ols").fit({})


def test_intervals_cover_the_weighted_population():
    random = np.random.RandomState(0)
    heavy = random.rand(6000) < 0.2
    frame = pd.DataFrame({"x": random.normal(size=6000), "w": np.where(heavy, 16, 1)})
    frame["y"] = frame["x"] + random.normal(0, np.where(heavy, 5, 1))
    summary = run_on(frame, weight="w", cv=FOLDS, models={"ols": {"degree": 1}}).summary
    assert summary["prediction_interval"]["half_width"] == approx(5 * 1.534, rel=0.08)
    assert summary["coverage"] == approx(0.9, abs=0.04)


def questions(frame, **settings):
    audit = run_on(frame, **settings).tables["audit"]
    return audit[audit["kind"].eq("weight") & audit["question"]].set_index("column")["message"]


@pytest.mark.parametrize(
    "name", ["perweight", "sample_weight", "fnlwgt", "WTMEC2YR", "PWGTP", "wt"]
)
def test_a_survey_weight_is_a_question_until_it_is_the_weight(name):
    frame = weighted().rename(columns={"w": name})
    assert f"`weight: {name}`" in questions(frame)[name]
    assert questions(frame, weight=name).empty


def test_the_weight_of_a_thing_is_no_question():
    frame = weighted().rename(columns={"w": "parcel_weight"})
    body = np.random.RandomState(3).normal(70, 12, 200)
    assert questions(frame.assign(weight=np.exp(frame["a"] / 2), person_weight=body)).empty


def test_an_exposure_asks_for_a_rate():
    random = np.random.RandomState(3)
    frame = houses().assign(exposure=random.uniform(0.1, 1, 200), y=random.poisson(0.5, 200))
    assert "must be a rate" in questions(frame)["exposure"]
    assert "must be a rate" in questions(frame, weight="exposure")["exposure"]
    assert questions(frame.assign(y=frame["y"] / frame["exposure"]), weight="exposure").empty
    assert questions(frame.assign(y=frame["a"] ** 2)).empty


def test_public_weights(mirror):
    survey = pd.read_csv(mirror / "field" / "nhis_income.csv")
    assert list(questions(survey, target="inc").index) == ["perweight"]
    for cars in ("mpg.csv", "mtcars.csv"):
        assert questions(pd.read_csv(mirror / cars), target="mpg").empty
