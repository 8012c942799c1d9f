import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tests.studies import houses, run_on

import foldwise
from foldwise.config.loading import load_config
from foldwise.predicting.drift import shifts
from foldwise.predicting.in_use import side_by_side

BROKEN = {"estimator": "sklearn.neighbors.KNeighborsRegressor", "n_neighbors": 5000}
MODELS = {"ols": {"degree": 2}, "line": {"family": "ols", "degree": 1}, "broken": BROKEN}


@pytest.fixture(scope="module")
def run():
    return run_on(houses(500), models=MODELS)


@pytest.fixture(scope="module")
def study(run):
    return foldwise.load(run.after("cross_validate"))


def test_each_model_has_its_own_intervals_and_expected_error(study, capsys):
    rows, board = houses(3000, seed=1), study.leaderboard.set_index("model")
    for name in ("ols", "line", "mean"):
        found = study.predict(rows.drop(columns="y"), model=name.upper())
        assert rows["y"].between(found["lower"], found["upper"]).mean() == approx(0.9, abs=0.04)
        expected = board.at[name, "expected_score"]
        assert expected == approx((found["prediction"] - rows["y"]).std(), rel=0.12)
        said = f"Using {name}. Expect an RMSE of {expected:#.4g} ("
        assert capsys.readouterr().err[: len(said)] == said * (name != "ols")


@pytest.mark.parametrize("rows", ["train", "all"])
def test_final_model_predicts_and_changes_no_score(study, rows):
    other = run_on(houses(500), models=MODELS, final={"model": "Line", "rows": rows})
    chosen, new = (
        foldwise.load(other.after("final-model" if rows == "all" else "cross_validate")),
        houses(9, 1),
    )
    pd.testing.assert_frame_equal(chosen.leaderboard, study.leaderboard)
    predicted = chosen.predict(new)["prediction"]
    assert chosen.model().predict(new) == approx(predicted)
    assert predicted.equals(study.predict(new, model="line")["prediction"]) == (rows == "train")
    assert predicted.tolist() == approx(study.model("line").predict(new), abs=0.3)
    assert "As final.model asks, line predicts" in " ".join(repr(chosen).split())


def test_a_wrong_or_failed_model_gets_one_message(study):
    with pytest.raises(foldwise.InputError, match=r"^no model 'lime'. Did you mean 'line'\?$"):
        study.predict(houses(), model="lime")
    with pytest.raises(foldwise.InputError, match=r"^the model broken failed. ValueError"):
        study.predict(houses(), model="broken")
    with pytest.raises(foldwise.InputError, match=r"final\.model: no model 'lime'. Did you"):
        load_config({"data": "a.csv", "target": "y", "models": MODELS, "final": {"model": "lime"}})


@pytest.mark.parametrize(
    ("change", "said", "unsaid"),
    [
        (lambda rows: rows, ["On 200 rows with a known y", "no clear change"], "Shifted"),
        (lambda rows: rows.assign(y=rows["y"] + 1), ["clearly worse"], "Shifted"),
        (
            lambda rows: rows.assign(y=["?", None] * 98 + ["3"] * 4),
            ["On 4 rows", "So few"],
            "worse",
        ),
        (
            lambda rows: rows.assign(a=rows["a"] + 2).drop(columns="y"),
            ["training: a (above"],
            "b (",
        ),
        (lambda rows: rows.assign(kind="hut", y="tbc"), ["kind (", "in 100% of the rows"], "known"),
        (lambda rows: rows.assign(b=np.nan), ["b (missing in 100% of the rows, against 0%"], "a ("),
    ],
)
def test_it_says_whether_the_world_has_changed(study, capsys, change, said, unsaid):
    study.predict(change(houses(200, seed=2)))
    printed = capsys.readouterr()
    assert [words for words in said if words not in printed.err] == []
    assert unsaid not in printed.err
    assert not printed.out


def test_rows_that_the_study_left_out_are_not_held_against_it(capsys):
    rows = houses().assign(y=lambda one: one["y"] + 50 * (one["b"] > 8))
    run = run_on(rows, where="B <= 8", models={"ols": {"degree": 2}})
    foldwise.load(run.after("cross_validate")).predict(rows)
    first, second = capsys.readouterr().err.splitlines()
    assert first.endswith(f"only where B <= 8, unlike {(rows['b'] > 8).sum()} rows here.")
    assert second.endswith("no clear change.")


def test_chance_is_no_shift(run):
    samples = (
        houses(rows, seed).drop(columns="y") for rows in (15, 60, 900) for seed in range(1, 20)
    )
    assert [line for rows in samples for line in shifts(rows, run.split)] == []


def test_a_files_own_columns_give_way_to_the_added_ones():
    written = pd.DataFrame([[1, 2, 3]], columns=["baseline", "baseline_input", "a"])
    names = list(side_by_side(written, pd.DataFrame({"baseline": [4]})))
    assert names == ["baseline_input_input", "baseline_input", "a", "baseline"]
