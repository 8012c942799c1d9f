"""The fast linear searches against plain scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, Ridge
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from tests.studies import houses, run_on

from foldwise.search.penalized import Penalty, solve_all
from foldwise.search.quadratic import loss_of

SEARCHES = {
    "ols": {"degree": [1, 2, 3]},
    "ridge": {"degree": [1, 2], "alpha": [0, 0.1, 30]},
    "lasso": {"degree": [1, 2], "alpha": [0, 0.01, 0.3]},
    "elastic_net": {"degree": [1, 2], "alpha": [0.01, 0.3], "l1_ratio": [0.2, 0.9]},
}


def wide():
    random = np.random.RandomState(0)
    frame = pd.DataFrame(random.normal(size=(30, 40))).add_prefix("x")
    return frame.assign(y=frame["x0"] + random.normal(size=30))


TABLES = {
    "plain": houses,
    "gaps": lambda: houses().assign(a=lambda t: t["a"].mask(t.index % 9 == 0)),
    "repeated values": lambda: houses().round({"a": 0, "b": 0}),
    "constant column": lambda: houses().assign(c=7.1),
    "column constant in one fold": lambda: houses().assign(c=lambda t: 0.1 + (t.index == 3)),
    "level in one row": lambda: houses().assign(kind=lambda t: t["kind"].mask(t.index == 3, "hut")),
    "redundant column": lambda: houses().assign(cm=lambda t: t["a"] * 2.54),
    "offset target": lambda: houses().assign(y=lambda t: t["y"] + 1e9),
    "wide": wide,
}


def fold_scores(run, model):
    errors = run.out_of_fold(model) - run.split.train_target
    folds = run.split.folds
    return np.sqrt([(errors[:, folds.validation(k)] ** 2).mean(axis=1) for k in range(len(folds))])


@pytest.mark.parametrize("family", SEARCHES)
@pytest.mark.parametrize("table", TABLES)
def test_scores_agree_with_the_plain_engine(family, table):
    search = SEARCHES[family] | ({"degree": 1} if table == "wide" else {})
    models = {family: search, "plain": search | {"family": family, "engine": "sklearn"}}
    run = run_on(TABLES[table](), models=models, cv={"folds": 4})
    assert fold_scores(run, family).mean(0) == approx(fold_scores(run, "plain").mean(0), rel=1e-6)


@pytest.mark.parametrize(
    ("family", "estimator"),
    [
        ("ridge", Ridge(alpha=0.5)),
        ("lasso", Lasso(alpha=0.5, tol=1e-13, max_iter=10**6)),
        ("elastic_net", ElasticNet(alpha=0.5, tol=1e-13, max_iter=10**6)),
    ],
)
def test_a_penalty_means_what_it_does_in_a_notebook(family, estimator):
    run = run_on(houses().drop(columns="kind"), models={family: {"degree": 2, "alpha": 0.5}})
    x, y = run.split.train[["a", "b"]], run.split.train["y"]
    notebook = make_pipeline(PolynomialFeatures(2, include_bias=False), StandardScaler(), estimator)
    assert run.out_of_fold(family)[0] == approx(cross_val_predict(notebook, x, y, cv=KFold(10)))
    test = run.split.test[["a", "b"]]
    assert run.pipeline(family).predict(test) == approx(notebook.fit(x, y).predict(test))


@pytest.mark.parametrize("table", ["plain", "level in one row", "redundant column", "gaps"])
def test_leave_one_out_equals_refitting(table):
    models = {"ols": {"degree": 2}, "plain": {"family": "ols", "degree": 2, "engine": "sklearn"}}
    run = run_on(TABLES[table]().head(60), models=models, cv={"folds": "loo"})
    assert run.out_of_fold("ols") == approx(run.out_of_fold("plain"), rel=1e-8)


def test_leave_one_out_pools_its_errors():
    run = run_on(
        houses(50).drop(columns="kind"), models={"ols": {"degree": 1}}, cv={"folds": "loo"}
    )
    x, y = run.split.train[["a", "b"]], run.split.train["y"]
    errors = cross_val_predict(LinearRegression(), x, y, cv=LeaveOneOut()) - y
    assert run.cv_rmse("ols") == approx(np.sqrt(np.mean(errors**2)))
    assert run.cv_rmse("mean") == approx(y.std(ddof=0) * len(y) / (len(y) - 1))


@given(
    seed=st.integers(0, 1000),
    rows=st.integers(4, 40),
    degree=st.integers(1, 5),
    ratio=st.sampled_from([0, 0.3, 1]),
    strength=st.floats(-6, 0.5),
)
def test_weights_meet_the_conditions_for_an_optimum(seed, rows, degree, ratio, strength):
    random = np.random.RandomState(seed)
    raw = np.c_[random.normal(10, 1, (rows, 2)), np.arange(rows) % 2]
    x = StandardScaler().fit_transform(PolynomialFeatures(degree).fit_transform(raw))
    y, penalty = random.normal(size=rows), Penalty(10**strength, ratio)
    weights = solve_all(loss_of(x, y), [penalty])[0]
    pull = x.T @ (y - y.mean() - x @ weights) / rows - penalty.l2 * weights
    assert np.abs(pull).max() <= penalty.l1 + 1e-8
    assert pull[weights != 0] == approx(penalty.l1 * np.sign(weights[weights != 0]), abs=1e-8)


@pytest.mark.parametrize("engine", ["fast", "sklearn"])
def test_the_square_of_a_two_valued_column_is_no_term(engine):
    frame = pd.DataFrame({"x": [21.1, 22.8] * 10, "y": np.arange(20.0) % 2 + np.arange(20) / 100})
    models = {"ols": {"degree": 2, "engine": engine}}
    run = run_on(frame, models=models, split={"test_size": 0})
    assert run.pipeline("ols").predict(pd.DataFrame({"x": [21.95]})) == approx(frame["y"].mean())
    assert run.tables["learning_curves"]["cv_rmse"].max() < 2


@pytest.mark.parametrize("family", ["ols", "lasso"])
@pytest.mark.parametrize("design", [{"split": {"time": "b"}}, {"cv": {"folds": 3, "repeats": 2}}])
def test_shared_blocks_follow_time_and_repeats(family, design):
    search = SEARCHES[family] | {"family": family, "degree": 2}
    run = run_on(
        houses(600), models={"fast": search, "plain": search | {"engine": "sklearn"}}, **design
    )
    assert run.record("fast").fold_rmse == approx(run.record("plain").fold_rmse, rel=1e-6)
