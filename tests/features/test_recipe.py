import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tests.studies import houses, run_on

from foldwise.errors import InputError
from foldwise.features.planning import plan_recipe


def planned(frame, split=None, **features):
    run = run_on(frame, features=features, split=split)
    return plan_recipe(run.study.features, run.split)


def values(frame, **features):
    return planned(frame, **features).values(frame)


def test_identifiers_and_the_group_are_no_features():
    frame = houses().assign(id=range(200), subject=np.arange(200) % 40)
    assert list(planned(frame, {"group": "subject"}).origins) == ["a", "b", "kind"]
    assert list(planned(frame, use=["id", " A "]).origins) == ["a", "id"]
    assert list(planned(frame, drop=["a", "b", "kind", "subject"]).origins) == ["id"]


def test_a_formula_sees_the_definitions_above_it():
    frame = houses()
    found = values(
        frame, derive={"before": "a * 2", "a": "a > 5", "after": "a * 2 + last", "last": "b"}
    )
    assert found["before"].tolist() == (frame["a"] * 2).tolist()
    assert found["after"].tolist() == ((frame["a"] > 5) * 2 + frame["b"]).tolist()


def test_recoding():
    frame = houses().assign(smoker=["Yes", "No"] * 100, code=[1, 2] * 100)
    recode = {
        "kind": {"Flat": "loft"},
        "smoker": {True: 1, False: 0},
        "code": {1: "one", 2.0: "two"},
    }
    found = values(frame, recode=recode)
    assert set(found["kind"]) == {"house", "loft"}
    assert found["smoker"].tolist()[:2] == [1, 0]
    assert found["code"].tolist()[:2] == ["one", "two"]


def test_numeric_codes_can_be_categories():
    frame = houses().assign(zone=[10, 2, 33, 4] * 50, y=lambda t: t["y"] + 9 * (t["zone"] == 4))
    run = run_on(frame, features={"categorical": "zone"}, models={"ols": {"degree": 1}})
    assert run.coefficients("ols").loc["zone=4", "coefficient"] == approx(9, abs=0.5)
    test = run.split.test
    assert run.pipeline("ols").predict(test.astype({"zone": float})) == approx(
        run.record("ols").on_test
    )


@pytest.mark.parametrize("family", ["ols", "forest"])
def test_a_date_gives_its_trend_and_its_calendar(family):
    day = pd.Series(pd.date_range("2020-01-01", periods=400))
    frame = pd.DataFrame({"day": day, "y": day.index / 100 + 5 * (day.dt.day_of_week == 5)})
    run = run_on(frame, models=[family], cv={"folds": 3})
    assert run.leaderboard.loc[family, "test_rmse"] < 0.2 * frame["y"].std()


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ({"use": ["kinde"]}, "features.use: no column 'kinde' .* Did you mean 'kind'"),
        ({"use": ["y"]}, "is the target"),
        ({"drop": ["a", "b", "kind"]}, "no column is left"),
        ({"derive": {"r": "a / y"}}, "derive.r: it is derived from the target"),
        ({"derive": {"r": "s + 1", "s": "Y"}}, "derived from the target"),
        ({"derive": {"r": "s", "s": "r"}}, "in terms of itself"),
        ({"derive": {"r": "kind + 1"}}, "derive.r: 'kind' is not a number"),
        ({"recode": {"kind": {"lofft": "x"}}}, "Did you mean 'loft'"),
    ],
)
def test_bad_features_are_refused(features, message):
    with pytest.raises(InputError, match=message):
        planned(houses(), **features)


def test_long_codes_dates_and_infinity():
    frame = houses().assign(
        card=4000123412341230 + np.arange(200) % 4, day=pd.date_range("2020-01-01", periods=200)
    )
    assert len(planned(frame, use="card", categorical="card").features[0].labels) == 5
    found = values(frame, recode={"kind": {"flat": "inf", "house": 1, "loft": 2}})
    assert found["kind"].isna().equals(frame["kind"] == "flat")
    dated = frame.assign(day=frame["day"].mask(frame.index < 50, pd.Timestamp("1900-01-01")))
    assert values(dated, recode={"day": {"1900-01-01": None}})["day"].isna().sum() == 50
