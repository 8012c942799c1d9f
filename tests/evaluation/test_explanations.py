import numpy as np
import pandas as pd
from pytest import approx
from tests.studies import houses, run_on

from foldwise.evaluation.explanations import explain, points
from foldwise.evaluation.first_look import first_look


def test_importance_and_dependence_recover_the_truth():
    frame = houses(1000).assign(noise=np.random.RandomState(5).normal(size=1000))
    frame.loc[17, "y"] += 50
    run = run_on(frame, models={"ols": {"degree": 2}}, split={"test_size": 0})
    tables = explain(run.record("ols"), run.split, "rmse", run.pipeline("ols").predict)
    assert tables["importance"]["column"].tolist() == ["b", "a", "kind", "noise"]
    dependence = tables["partial_dependence"]
    a = dependence.query("column == 'a'")
    assert np.polyfit(a["value"], a["prediction"], 1)[0] == approx(1, abs=0.1)
    kind = dependence.query("column == 'kind'").set_index("label")["prediction"]
    assert kind["loft"] - kind["flat"] == approx(2, abs=0.3)
    assert tables["worst_rows"]["row"].iloc[0] == 17


def test_points_exist_only_with_one_numeric_feature():
    several, one = run_on(houses()), run_on(houses(), features={"use": "b"})
    assert points(several.study, several.split).empty
    assert points(one.study, one.split)["set"].value_counts().to_dict() == {
        "train": 160,
        "test": 40,
    }


def test_the_audit_accounts_for_every_column_left_out():
    frame = houses().assign(id=range(200), day=pd.date_range("2020-01-01", periods=200))
    run = run_on(frame, features={"drop": "b"})
    audit = first_look(run.study, run.split)["audit"].set_index("kind")
    assert audit.loc["identifier", "column"] == "id"
    assert "uses b." in audit.loc["unused", "message"]
    assert audit.loc["encoding", "column"] == "day"
    kept = run_on(frame, features={"use": ["a", "id"]})
    assert "identifier" not in first_look(kept.study, kept.split)["audit"]["kind"].tolist()


def test_coordinates_give_a_map():
    with_map = run_on(houses().rename(columns={"a": "pickup_lat", "b": "pickupLongitude"}))
    without = run_on(houses().rename(columns={"a": "latency", "b": "longevity"}))
    assert len(first_look(with_map.study, with_map.split)["map"]) == 160
    assert first_look(without.study, without.split)["map"].empty


def test_declared_categories_are_described_as_categories():
    frame = houses().assign(zone=np.arange(200) % 20, y=lambda t: 1.7e18 + 256 * (t["zone"] % 2))
    run = run_on(frame, features={"categorical": "zone"})
    tables = first_look(run.study, run.split)
    assert tables["relations"]["column"].iloc[0] == "zone"
    assert tables["relations"]["label"].iloc[0].isdigit()
    assert tables["target_distribution"]["rows"].sum() == 160
