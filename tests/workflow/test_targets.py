"""Several targets, and the overview of several studies."""

import json

import pandas as pd
import pytest
from tests.studies import houses, run_on

import foldwise
from foldwise.config.loading import load_config


def test_several_targets_are_one_command_and_one_overview(new):
    command = "foldwise", "run", "houses.csv", "--target", "price", "size"
    settings = "--config", "models={ols: {degree: 1}}", "cv={folds: 2}", "metric=mape"
    assert "Overview: results/overview.html" in new.call(*command, *settings)
    results = new.folder / "results"
    overview = pd.read_csv(results / "overview.csv").set_index("study")
    assert list(overview.index) == ["houses-price", "houses-size"]
    for study, row in overview.iterrows():
        summary = json.loads((results / study / "summary.json").read_text())
        assert summary["models"]["ols"]["features"] == ["age", "town"]
        assert [row["target"], row["metric"]] == [summary["design"]["target"], "mape"]
        assert [row["winner"], row["expected_score"]] == [
            summary["winner"],
            summary["expected_score"],
        ]
        assert f'href="{study}/report.html"' in (results / "overview.html").read_text()
    assert "Nothing to be done" in new.call(*command, *settings)

    foldwise.compare(
        new.folder / "houses.csv", target="age", models=["mean"], folder=results / "houses-size"
    )
    assert not list(results.glob("overview.*"))


def test_compare_gives_a_study_for_each_target(tmp_path):
    settings = {"models": ["mean"], "cv": {"folds": 2}, "folder": tmp_path / "h"}
    studies = foldwise.compare(houses(30), target=["y", "a"], **settings)
    found = {
        target: (one.summary["design"]["target"], one.folder.name)
        for target, one in studies.items()
    }
    assert found == {"y": ("y", "h-y"), "a": ("a", "h-a")}


def test_studies_are_named_after_their_targets():
    config = load_config({"studies": {"s": {"data": "a.csv", "target": ["fat %", "a/b", 3]}}})
    assert list(config.studies) == ["s-fat _", "s-a_b", "s-3"]
    assert config.studies["s-3"].other_targets == ["a/b", "fat %"]
    assert config.key_of("s-3") == "studies.s"


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ([], "at least one"),
        (["a", "A"], "only once"),
        (["a/b", "a:b"], "two studies would be called"),
    ],
)
def test_a_bad_list_of_targets(targets, message):
    with pytest.raises(foldwise.InputError, match=message):
        load_config({"data": "a.csv", "target": targets})


@pytest.mark.parametrize("features", [{"use": ["a", "b"]}, {"derive": {"c": "2 * a"}}])
def test_another_target_cannot_be_made_a_feature(features):
    with pytest.raises(foldwise.InputError, match="target"):
        run_on(houses(), other_targets="a", features=features).task("ols").fit({})
