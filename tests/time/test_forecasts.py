import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.base import clone
from tests.studies import run_on

import foldwise
from foldwise.errors import InputError
from foldwise.features.clock import Clock, periods_to_try
from foldwise.features.history import History
from foldwise.features.slots import as_numbers
from foldwise.running.announce import answer

LINE = {"ols": {"degree": 1}}
FIXED = {
    "last": {},
    "season": {"period": 7},
    "ols": {"degree": 1},
    "carried": {"family": "ridge", "alpha": 1, "carry_over": True},
    "tree": {"max_depth": 4},
    "boosting": {"n_estimators": 10},
    "blend": {},
}
IN_SERIES = {"time": "date", "series": "store", "horizon": 7}


def stores(days=120, count=3, seed=0):
    random = np.random.RandomState(seed)
    day, store = np.indices((days, count)).reshape(2, -1)
    level = (
        np.array([100, 20, 60, 150])[store] + random.normal(size=(days, count)).cumsum(0).ravel()
    )
    frame = pd.DataFrame({"date": pd.Timestamp("2021-03-01") + pd.to_timedelta(day, "D")})
    frame = frame.assign(store=store + 1, a=random.normal(size=len(day)))
    return frame.assign(y=level + 8 * (day % 7 == 5) + frame["a"])


def walk(days=300, seed=0):
    return stores(days, 1, seed).drop(columns="store")


def finished(run):
    return foldwise.load(run.after("final-model"))


def test_the_test_set_and_the_folds_are_horizons():
    run = run_on(stores(), split=IN_SERIES, models=LINE)
    split = run.split
    assert split.test["date"].nunique() == 7
    assert len(split.folds) == 113 // 2 // 7
    ends = run.rows("fold_scores", "mean")[["from", "to"]].apply(pd.to_datetime)
    assert (ends["to"] - ends["from"]).dt.days.tolist() == [6] * 8
    assert ends["to"].max() == split.train["date"].max()
    assert "store=2" in run.coefficients("ols").index
    assert len(run_on(walk(), split={"time": "date", "horizon": 7}).split.test) == 21


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"split": IN_SERIES | {"horizon": 25}}, "too few times for a horizon of 25"),
        ({"split": IN_SERIES | {"horizon": 500}}, "too few times"),
        ({"split": IN_SERIES | {"test_size": 0.2}}, "sets the test set"),
        ({"split": {"series": "store"}}, "needs split.time"),
        ({"split": IN_SERIES | {"group": "a"}}, "Keep one"),
        ({"split": {"time": "date", "series": "y"}}, "is the target"),
        ({"split": {"near": "date"}}, "no distances"),
        ({"models": "last"}, "needs split.time"),
    ],
)
def test_what_cannot_be_forecast_is_refused(settings, message):
    with pytest.raises((InputError, ValueError), match=message):
        run_on(stores(), **settings)


def test_the_floors_repeat_what_was_known_at_a_folds_start():
    frame = stores()
    run = run_on(frame, split=IN_SERIES, models="last, season")
    table, split = frame.pivot(index="date", columns="store", values="y"), run.split
    week_before = table.shift(7).stack()[pd.MultiIndex.from_frame(split.test[["date", "store"]])]
    assert run.record("season").on_test == approx(week_before.to_numpy())
    rows = split.train.take(validation := split.folds.validation(2))
    known = table[: rows["date"].min()].iloc[-2]
    assert run.record("last").out_of_fold[0, validation] == approx(known[rows["store"]].to_numpy())
    assert (run.summary["floor"], run.summary["beats_floor"]) == ("season", False)
    assert "No model clearly beats predicting the value a season before" in answer(
        run.after("cross_validate")
    )


def test_each_test_horizon_is_predicted_from_its_own_start():
    frame = walk(100)
    run = run_on(
        frame, split={"time": "date", "horizon": 1}, cv={"folds": 8}, models=LINE | {"last": {}}
    )
    assert run.record("last").on_test == approx(frame["y"][-21:-1].to_numpy())
    later = run.with_rows(
        test=run.split.test.assign(y=lambda rows: rows["y"] + 9 * (rows.index >= 90))
    )
    changed = later.record("ols").on_test != run.record("ols").on_test
    assert changed.tolist() == [False] * 11 + [True] * 9


def test_default_studies_in_time_have_the_floors():
    assert list(run_on(walk(), split={"time": "date"}).study.models)[:3] == [
        "mean",
        "last",
        "season",
    ]
    assert "last" not in run_on(walk()).study.models


@pytest.mark.parametrize(
    ("spacing", "count", "periods"),
    [
        ("h", 500, [24, 168]),
        ("D", 200, [7]),
        ("D", 900, [7, 365]),
        ("B", 200, [7]),
        ("W", 143, [52]),
        ("MS", 40, [12]),
        ("QE", 20, [4]),
        ("YS", 30, []),
        ("MS", 12, []),
    ],
)
def test_the_spacing_gives_the_season_and_the_leads(spacing, count, periods):
    times = as_numbers(pd.Series(pd.date_range("2020-01-01", periods=count + 8, freq=spacing)))
    known = np.delete(times[:count], 3)
    assert periods_to_try(known, dated=True) == periods
    assert Clock.of(known, dated=True).leads(times[count - 1 :]).tolist() == list(range(9))


ENTRIES = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 2), st.integers(-9, 9)), min_size=1)


@given(ENTRIES, st.integers(0, 20), st.integers(0, 3))
def test_a_history_gives_a_series_last_mean_or_else_that_of_all(entries, time, series):
    frame = pd.DataFrame(entries, columns=["time", "series", "y"], dtype=float)
    history = History.of(*frame.to_numpy().T, None, dated=False)
    known = frame[frame["time"] <= max(time, frame["time"].min())]
    own = known[known["series"] == series]
    means = (own if len(own) else known).groupby("time")["y"].mean()
    latest = history.latest(np.array([series]), history.place_of(np.array([time])))
    assert history.values[latest] == approx([means.iloc[-1]])
    assert history.recent_mean(latest, 4) == approx([means[-4:].mean()])


@pytest.mark.parametrize("horizon", [7, None])
@pytest.mark.parametrize("fold", [0, 2])
def test_no_target_from_a_folds_start_on_changes_its_predictions(horizon, fold):
    frame = stores(80, 4).sample(frac=0.9, random_state=0)
    frame = frame[(frame["store"] < 4) | (frame["date"] > "2021-04-20")].reset_index(drop=True)
    run = run_on(frame, split=IN_SERIES | {"horizon": horizon}, cv={"folds": 4}, models=FIXED)
    train, rows = run.split.train, run.split.folds.validation(fold)
    later = train["date"] >= train["date"].iloc[rows].min()
    other = run.with_rows(train=train.assign(y=train["y"].mask(later, 1e4 + 50 * train["a"])))
    for name in FIXED:
        before, after = (one.record(name).out_of_fold[0, rows] for one in (run, other))
        assert after == approx(before, rel=1e-7), name


def test_test_targets_change_no_choice_and_no_expected_error():
    run = run_on(stores(80), split=IN_SERIES | {"horizon": 3}, cv={"folds": 4}, models=FIXED)
    other = run.with_rows(test=run.split.test.assign(y=lambda rows: 3 * rows["y"]))
    for key in ("winner", "params", "cv_score", "expected_score_interval", "prediction_interval"):
        assert other.summary[key] == run.summary[key]
    pd.testing.assert_frame_equal(other.tables["candidates"], run.tables["candidates"])
    assert "contradict" not in answer(run.workspace.folder)
    said = answer(other.workspace.folder)
    assert f"The test rows contradict this: their RMSE is {other.summary['test_rmse']:.4g}" in said


@pytest.mark.parametrize("params", [{"alpha": [0.1, 10]}, {"target_transform": "log", "alpha": 1}])
def test_the_fast_search_carries_misses_over_as_the_plain_one_does(params):
    ridge = {"family": "ridge", "carry_over": True, "calendar": "weekday"} | params
    models = {"fast": ridge, "plain": ridge | {"engine": "sklearn"}}
    run = run_on(
        stores(), split={"time": "date", "series": "store"}, cv={"folds": 3}, models=models
    )
    assert run.out_of_fold("fast") == approx(run.out_of_fold("plain"), nan_ok=True)
    train, folds = run.split.train, run.split.folds
    trained, validated = train.take(folds.train(2)), train.take(rows := folds.validation(2))
    refitted = clone(run.pipeline("fast")).fit(trained, trained["y"])
    assert refitted.predict(validated) == approx(run.record("fast").out_of_fold[0, rows])


def test_a_pipeline_that_is_fitted_again_learns_the_past_of_its_own_rows():
    run = run_on(stores(), split=IN_SERIES, models=LINE)
    train, folds = run.split.train, run.split.folds
    trained, validated = train.take(folds.train(2)), train.take(rows := folds.validation(2))
    refitted = clone(run.pipeline("ols")).fit(trained, trained["y"] + 100)
    assert refitted.predict(validated) == approx(run.record("ols").out_of_fold[0, rows] + 100)


@pytest.mark.parametrize("model", ["last", "ols", "lasso"])
def test_a_forecast_starts_where_the_series_ends(model):
    frame = walk().assign(y=lambda rows: rows["y"] + (rows.index.to_series() - 240).clip(0))
    run = run_on(frame, split={"time": "date"}, models="last, ols, lasso")
    tomorrow = pd.DataFrame({"date": [frame["date"].max() + pd.Timedelta(days=1)], "a": 0})
    assert finished(run).predict(tomorrow, model)["prediction"].item() == approx(
        frame["y"].iloc[-1], abs=12
    )


def test_a_blend_that_predicts_is_of_members_that_know_all_rows():
    frame = stores()
    run = run_on(frame, split=IN_SERIES, models=LINE | {"season": {}, "blend": {}})
    study, rows = finished(run), frame[-3:].assign(date=frame["date"].max() + pd.Timedelta(days=1))
    weights = json.loads(run.leaderboard.at["blend", "params"])["weights"]
    mixed = sum(share * study.model(name).predict(rows) for name, share in weights.items())
    assert study.predict(rows, "blend")["prediction"].to_numpy() == approx(mixed)
    assert study.model("season").predict(rows) == approx(frame["y"][-21:-18].to_numpy())


def test_final_rows_changes_the_model_that_predicts_and_no_score():
    frame = walk().drop(columns="date")
    usual, whole = (run_on(frame, models=LINE, final={"rows": rows}) for rows in (None, "all"))
    pd.testing.assert_frame_equal(usual.leaderboard, whole.leaderboard)
    slope, intercept = np.polyfit(frame["a"], frame["y"], 1)
    assert finished(whole).predict(frame, "ols")["prediction"].to_numpy() == approx(
        intercept + slope * frame["a"]
    )
    assert whole.pipeline("ols").predict(frame) == approx(usual.pipeline("ols").predict(frame))


def test_intervals_and_the_expected_error_widen_with_the_lead():
    run = run_on(
        frame := walk(), split={"time": "date"}, features={"drop": "date"}, models="last, ols"
    )
    ahead = pd.DataFrame(
        {"date": frame["date"].max() + pd.to_timedelta([1, 10, 20, 90], "D"), "a": 0}
    )
    for model in ("last", "ols"):
        predicted = finished(run).predict(ahead, model)
        assert (predicted["upper"] - predicted["lower"]).diff().min() > 0
        assert predicted["note"].tolist() == ["", "", "", "beyond the horizon: date"]
    assert finished(run).predict(ahead[["a"]], "ols")["note"].tolist() == [""] * 4
    first, *_, last = run.summary["by_lead"]
    assert first["score"] < run.summary["expected_score"] < last["score"]


def test_gaps_new_series_and_far_rows_get_a_prediction_and_a_note():
    frame = stores()
    frame = frame[(frame["store"] != 2) | ~frame["date"].isin(frame["date"].unique()[[50, -2, -1]])]
    run = run_on(frame, split=IN_SERIES, models=LINE)
    dates = frame["date"].max() + pd.to_timedelta([7, 1, 1, 8, None], "D")
    rows = pd.DataFrame({"date": dates.astype(str), "store": ["1", "2", "9", "3", "3"], "a": 0})
    predicted = finished(run).predict(rows)
    kinds = predicted["note"].str.partition(":")[0].tolist()
    assert kinds == ["", "gap in its past", "new series", "beyond the horizon", "missing"]
    latest = frame.groupby("store")["y"].last()[[1, 2, 3]].to_numpy()
    assert predicted["prediction"][[0, 1, 3]].to_numpy() == approx(latest, abs=12)
    assert predicted["lower"][2] <= frame["y"].min() < frame["y"].max() <= predicted["upper"][2]
    assert run.tables["audit"].query("kind == 'gaps'")["rows"].tolist() == [1]


def test_walmart_beats_the_same_week_last_year(mirror):
    frame = pd.read_csv(mirror / "field" / "walmart.csv", parse_dates=["Date"], dayfirst=True)
    split = {"time": "Date", "series": "Store", "horizon": 13}
    run = run_on(frame, threads=2, target="Weekly_Sales", split=split)
    assert run.leaderboard.at["season", "test_rmse"] == approx(84_617, abs=1)
    assert run.summary["test_rmse"] < 75_000
    assert run.summary["beats_mean"]


def test_a_time_such_as_202012_is_a_date():
    months = pd.date_range("2015-01-01", periods=72, freq="MS")
    frame = pd.DataFrame(
        {"t": 100 * months.year + months.month, "y": months.month + np.arange(72) % 5 / 9}
    )
    run = run_on(frame, split={"time": "t", "horizon": 6}, models="season")
    predicted = finished(run).predict(pd.DataFrame({"t": [202101, 202106]}))
    assert predicted["prediction"].to_numpy() == approx([1, 6], abs=0.5)
    assert predicted["note"].tolist() == ["", ""]


def test_a_series_that_fixes_its_level_is_no_leak():
    frame = stores().assign(y=lambda rows: 1000 * rows["store"] ** 2 + rows["a"])
    assert not run_on(frame, split=IN_SERIES, models=LINE).tables["audit"]["question"].any()
