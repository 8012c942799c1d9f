"""Prediction intervals, and the limits on what is predicted."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from tests.studies import houses, run_on

import foldwise
from foldwise.evaluation.band_choice import Errors, best_band

FOLDS = {"folds": 4}
LINE = {"ols": {"degree": 1}}
UNBOUNDED = -np.inf, np.inf


def predictions(run, rows, model=None):
    return foldwise.load(run.after("cross_validate")).predict(rows, model)


def held(rows, predicted):
    return rows["y"].between(predicted["lower"], predicted["upper"])


def table(noise, rows, seed):
    random = np.random.RandomState(seed)
    x, z = random.uniform(1, 20, rows), random.uniform(-1, 1, rows)
    errors = {
        "even": random.normal(size=rows),
        "with the prediction": 0.2 * x * random.normal(size=rows),
        "with a feature": np.exp(1.5 * z) * random.normal(size=rows),
        "skewed": random.exponential(size=rows) - 1,
    }
    return pd.DataFrame({"x": x, "z": z, "y": 3 * x + errors[noise]})


@pytest.mark.parametrize(
    ("noise", "kind", "column"),
    [
        ("even", "constant", "x"),
        ("with the prediction", "prediction", "x"),
        ("with a feature", "features", "z"),
    ],
)
def test_intervals_fit_the_row(noise, kind, column):
    run, new = run_on(table(noise, 3000, 0), cv=FOLDS, models=LINE), table(noise, 20_000, 1)
    predicted = predictions(run, new)
    assert run.summary["prediction_interval"]["kind"] == kind
    assert held(new, predicted).groupby(pd.qcut(new[column], 5)).mean().between(0.85, 0.95).all()
    widths = (predicted["upper"] - predicted["lower"]) / 2
    assert run.summary["prediction_interval"]["half_width"] == approx(widths.median(), rel=0.05)
    assert run.summary["typical_miss"] == approx(
        (new["y"] - predicted["prediction"]).abs().median(), rel=0.1
    )
    assert run.summary["coverage"] == held(run.split.test, predictions(run, run.split.test)).mean()


def test_intervals_are_lopsided_where_the_errors_are_and_take_a_level():
    run = run_on(table("skewed", 3000, 0), cv=FOLDS, models=LINE, interval=0.8)
    new = table("skewed", 20_000, 1)
    predicted = predictions(run, new)
    assert (new["y"] < predicted["lower"]).mean() == approx(0.1, abs=0.025)
    assert (new["y"] > predicted["upper"]).mean() == approx(0.1, abs=0.025)


@given(st.integers(0, 999), st.integers(4, 120), st.sampled_from([0.5, 0.9, 0.99]), st.booleans())
def test_an_interval_holds_its_prediction_and_keeps_to_the_bounds(seed, rows, level, exact):
    predicted, target, weights = np.random.RandomState(seed).beta(0.3, 1, (3, rows))
    errors = Errors(target if exact else predicted, target, weights + 1e-3, {}, np.ones(rows))
    band, _ = best_band(errors, np.arange(rows) % 4, level, (0, 1), threads=1)
    new = np.linspace(0, 1, 9)
    lower, upper = band.around(new, band.sizes(new, {}))
    assert ((lower >= 0) & (lower <= new) & (new <= upper) & (upper <= 1)).all()


def test_few_rows_are_covered_as_often_as_promised():
    random, coverages = np.random.RandomState(0), []
    for _ in range(300):
        predicted = random.uniform(1, 9, 80)
        errors = Errors(predicted, predicted + random.normal(size=80), np.ones(80), {}, np.ones(80))
        band, _ = best_band(errors, np.arange(80) % 4, 0.9, UNBOUNDED, threads=1)
        new = random.uniform(1, 9, 500)
        lower, upper = band.around(new, band.sizes(new, {}))
        actual = new + random.normal(size=500)
        coverages.append(np.mean((lower <= actual) & (actual <= upper)))
    assert np.mean(coverages) == approx(0.9, abs=0.012)


def mostly_zero(rows, seed):
    random = np.random.RandomState(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    happens = random.rand(rows) < 1 / (1 + np.exp(1.8 - 1.5 * frame["a"]))
    return frame.assign(y=happens * random.gamma(2, 200, rows))


def test_only_a_named_search_predicts_an_impossible_value_and_no_interval_does():
    models = {"named": {"family": "ols", "degree": 1}, "ridge": {}, "blend": {}}
    run, new = run_on(mostly_zero(400, 0), cv=FOLDS, models=models), mostly_zero(1000, 1)
    for model in models:
        predicted = predictions(run, new, model)
        assert (predicted["prediction"].min() < 0) == (model == "named")
        assert (run.record(model).out_of_fold.min() < 0) == (model == "named")
        assert predicted["lower"].min() == 0
    free = run_on(mostly_zero(400, 0), cv=FOLDS, models=["ridge"], bounds=[None, None])
    assert free.pipeline("ridge").predict(new).min() < 0


def test_a_two_valued_target_is_a_probability():
    frame = houses().assign(y=lambda rows: (rows["a"] > 5).astype(int))
    run = run_on(frame, cv=FOLDS, models=["ols"])
    ends = predictions(run, frame)[["prediction", "lower", "upper"]]
    assert (ends.min(axis=None), ends.max(axis=None)) == (0, 1)
    assert (
        "is the probability of 1" in run.tables["audit"].set_index("kind").at["target", "message"]
    )


def test_bounds_are_learned_in_the_fold():
    run = run_on(mostly_zero(200, 0), cv=FOLDS, models=["ridge"])
    [row, *others] = run.split.folds.validation(0)
    train = run.split.train.copy()
    train.iloc[row, -1] = -1e-9
    changed = run.with_rows(train=train).out_of_fold("ridge")
    assert changed[:, others] == approx(run.out_of_fold("ridge")[:, others])
    assert changed.min() < 0


@pytest.mark.parametrize("transform", [None, "log"])
def test_no_finite_input_makes_a_default_search_run_away(transform):
    frame = houses().assign(y=lambda rows: rows["b"] ** 3 + 50)[["b", "y"]]
    run = run_on(frame, cv=FOLDS, models=["ols", "lasso", "blend"], target_transform=transform)
    new, (low, high) = (
        pd.DataFrame({"b": [-3e38, -1e9, -30, 40, 1e9, 3e38]}),
        frame["y"].agg(["min", "max"]),
    )
    for model in ("ols", "lasso", "blend"):
        predicted = run.pipeline(model).predict(new)
        assert (np.abs(predicted[:, None] - [low, high]) <= 10 * (high - low)).all()


@pytest.mark.parametrize("transform", [None, "log"])
def test_a_trend_in_time_goes_on(transform):
    truth = np.exp if transform else np.array
    frame = pd.DataFrame({"t": np.arange(100.0), "y": truth(1 + np.arange(100) / 50)})
    run = run_on(frame, cv=FOLDS, split={"time": "t"}, models=["ols"], target_transform=transform)
    assert run.pipeline("ols").predict(pd.DataFrame({"t": [1500.0]})) == approx(
        truth([31.0]), rel=1e-3
    )


def test_a_named_polynomial_stays_the_textbooks_and_its_interval_widens_outside():
    frame = houses()[["b", "y"]]
    run = run_on(frame, cv=FOLDS, models={"ols": {"degree": 5}})
    new = pd.DataFrame({"b": [9.9, 11, 1000]})
    predicted, train = predictions(run, new), run.split.train
    textbook = np.polynomial.Polynomial.fit(train["b"], train["y"], 5)(new["b"])
    assert predicted["prediction"].tolist() == approx(textbook.tolist())
    notes = ["", "just outside the training range: b", "far outside the training range: b"]
    assert list(predicted["note"].str.split(";").str[0]) == notes
    widths = predicted["upper"] - predicted["lower"]
    assert widths[1] > 1.1 * widths[0]
    assert predicted["lower"][2] <= train["y"].min() < train["y"].max() <= predicted["upper"][2]


def lognormal(rows, seed):
    random = np.random.RandomState(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 2)), columns=["a", "b"])
    return frame.assign(y=np.exp(5 + 0.4 * frame["a"] + random.normal(size=rows)))


@pytest.mark.parametrize("transform", ["log", "log1p"])
def test_back_from_a_log_scale_a_prediction_is_a_mean(transform):
    models = LINE | {"forest": {"n_estimators": 20}, "tree": {"min_samples_leaf": 1}}
    run = run_on(lognormal(2000, 0), cv=FOLDS, models=models, target_transform=transform)
    mean = run.split.train_target.mean()
    for model in models:
        assert run.pipeline(model).predict(lognormal(5000, 1)).mean() == approx(mean, rel=0.1)
        assert run.record(model).out_of_fold.mean() == approx(mean, rel=0.1)


def test_under_absolute_error_it_is_a_median():
    run = run_on(lognormal(2000, 0), cv=FOLDS, models=LINE, target_transform="log", metric="mae")
    new = lognormal(5000, 1)
    assert (new["y"] < run.pipeline("ols").predict(new)).mean() == approx(0.5, abs=0.04)


@pytest.mark.parametrize("folds", [4, "loo"])
def test_on_a_log_scale_the_fast_search_agrees_with_scikit_learn(folds):
    models = LINE | {"plain": {"family": "ols", "degree": 1, "engine": "sklearn"}}
    run = run_on(lognormal(200, 0), cv={"folds": folds}, models=models, target_transform="log")
    # Leaving one out, the closed form learns its factor on nine tenths of the rows.
    assert run.out_of_fold("ols") == approx(
        run.out_of_fold("plain"), rel=0.15 if folds == "loo" else 1e-9
    )


def test_slices_show_where_it_is_wrong():
    frame = table("even", 1000, 0).assign(kind=np.resize(["calm", "wild", None], 1000))
    frame["y"] += 9 * frame["kind"].eq("wild") * np.random.RandomState(5).exponential(size=1000)
    run = run_on(frame, cv=FOLDS, models=LINE)
    slices, errors = run.tables["slices"], run.record("ols").out_of_fold[0] - run.split.train_target
    assert slices.query("column == 'prediction'")["rows"].tolist() == [160] * 5
    for _, rows in slices.groupby("column"):
        assert rows["rows"].sum() == 800
        assert np.average(rows["score"] ** 2, weights=rows["rows"]) == approx(np.mean(errors**2))
        assert np.average(rows["bias"], weights=rows["rows"]) == approx(errors.mean())
    kinds = slices.query("column == 'kind'").set_index("value")
    assert list(kinds.index) == ["calm", "wild", "(missing)"]
    assert kinds.at["wild", "score"] > 5 * kinds.at["calm", "score"]


def test_a_column_that_hardly_varied_does_not_decide_a_prediction():
    frame = houses().assign(rate=np.where(np.arange(200) % 50, 0.5, 0.5001))
    frame["y"] = frame["a"] + np.random.RandomState(4).normal(0, 0.3, 200)
    run = run_on(frame, cv=FOLDS, models=["ols"])
    usual, odd = (run.pipeline("ols").predict(frame.assign(rate=rate)) for rate in (0.5, 0.6))
    assert np.abs(odd - usual).max() < 2 * frame["y"].std()


def test_an_interval_reaches_a_bound_that_many_targets_are_at():
    """The saved model need not predict such rows as near to the bound as the folds did."""
    random = np.random.RandomState(0)
    target = np.where(random.rand(400) < 0.7, 0, random.normal(10, 1, 400))
    predicted = np.where(target > 0, 10, 0.005) * random.uniform(0.9, 1.1, 400)
    errors = Errors(predicted, target, np.ones(400), {}, np.ones(400))
    band, _ = best_band(errors, np.arange(400) % 4, 0.9, (0, np.inf), threads=1)
    new = np.array([0.05, 1, 10])
    lower, _ = band.around(new, band.sizes(new, {}))
    assert lower.tolist() == [0, 0, approx(8, abs=1)]


def test_an_impossible_prediction_gets_a_note_and_the_interval_of_the_nearest_possible_one():
    frame = houses().assign(y=lambda rows: (3 * rows["b"] - 9 + rows["a"] / 9).clip(0))
    predicted = predictions(run_on(frame, cv=FOLDS, models=LINE), frame).query("prediction < 0")
    assert predicted["note"].str.endswith("outside the bounds: y").all()
    assert (predicted["upper"] > 0).sum() == len(predicted) > 9


def test_a_trend_that_leaves_the_learned_bounds_is_a_question():
    frame = pd.DataFrame({"t": range(200), "y": 0.1 + np.arange(200) / 200})
    audit = run_on(frame, split={"time": "t"}).tables["audit"].set_index("kind")
    assert audit.loc["bounds", ["rows", "question"]].tolist() == [19, True]


def test_a_mistyped_date_is_named_and_does_not_run_away():
    frame = houses().assign(day=pd.date_range("2023-01-01", periods=200))
    frame["y"] = np.exp(frame["y"] / 5 + np.arange(200) / 100)
    row = run_on(frame).split.test.index[0]
    frame.loc[row, "day"] = pd.Timestamp("2203-05-06")
    run = run_on(frame, cv=FOLDS, models=["ols"], target_transform="log")
    predicted, most = predictions(run, frame.loc[[row]]).iloc[0], frame["y"].max()
    assert predicted["prediction"] <= 3.001 * most**2 / frame["y"].min()
    assert predicted["lower"] <= frame.at[row, "y"] <= predicted["upper"]
    [message] = run.tables["audit"].query("kind == 'wild'")["message"]
    assert message.startswith(f"'day' is 2203-05-06 in row {row}")
