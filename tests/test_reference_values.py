"""Figures computed independently with plain scikit-learn, and NIST's certified coefficients."""

import json
import re

import numpy as np
import pytest
from pytest import approx
from tests.studies import run_example, run_study

from foldwise.config.settings import Study


def shown(text):
    """To 1e-6, relative, or to the last digit shown."""
    decimals = len(text.partition(".")[2])
    return approx(float(text), rel=1e-6, abs=0.51 * 10.0**-decimals)


@pytest.fixture(scope="module")
def california(mirror):
    return run_example("california", mirror)


def test_california(california):
    assert len(california.split.train) == 16_512
    assert len(california.record("ols").features) == 7
    assert california.cv_rmse("ols", degree=1) == shown("0.7742095")
    assert california.cv_rmse("ols", degree=2) == shown("1.6165802")
    assert california.cv_rmse("ols", degree=3) == approx(88.45, abs=0.1)
    assert california.leaderboard.loc["ols", "train_rmse"] == shown("0.7722073")
    assert california.leaderboard.loc["ols", "test_rmse"] == shown("0.7778770")
    training = california.rows("complexity", "ols")["train_rmse"].tolist()
    assert training[1:] == [shown("0.7165892"), shown("0.658052")]
    folds = "0.734754 0.732146 0.715316 6.431470 0.728333 0.788839 1.458731 2.858397 0.749969"
    expected = [shown(score) for score in [*folds.split(), "0.967847"]]
    assert california.rows("fold_scores", "ols", degree=2)["rmse"].tolist() == expected

    lasso = {(1, 0.1): 0.81328, (2, 0.1): 0.78163, (3, 0.1): 0.77935}
    lasso |= {(2, 0.2): 0.80586, (2, 0.5): 0.95427, (2, 1.0): 1.15568}
    for (degree, alpha), score in lasso.items():
        assert california.cv_rmse("lasso", degree=degree, alpha=alpha) == approx(score, abs=3e-5)
    for degree in (1, 2, 3):
        unpenalized = california.cv_rmse("lasso", degree=degree, alpha=0)
        assert unpenalized == california.cv_rmse("ols", degree=degree)

    assert california.cv_rmse("tree") == approx(0.908, abs=0.006)
    assert california.leaderboard.loc["tree", "train_rmse"] == approx(0, abs=1e-12)
    for (features, leaf), score in {(3, 8): 0.6323, (4, 38): 0.6435, (2, 43): 0.6642}.items():
        found = california.cv_rmse("forest", max_features=features, min_samples_leaf=leaf)
        assert found == approx(score, abs=0.003)
    assert california.summary["winner"] == "forest"
    assert california.summary["test_rmse"] == approx(0.630, abs=0.003)


def test_california_draws(california):
    draws = (
        "(3,44) (2,9) (3,12) (3,16) (2,17) (3,13) (3,7) (3,21) (4,38) (4,21) (2,43) (2,30) (4,5) "
        "(3,31) (2,23) (3,42) (3,8) (3,23) (3,2) (2,18)"
    )
    candidates = california.task("forest").candidates
    assert " ".join("({max_features},{min_samples_leaf})".format(**c) for c in candidates) == draws


def test_california_rank_and_plain_forest(mirror):
    run = run_example("california", mirror, models={"ols": {"degree": 2}})
    design = run.tables["designs"].iloc[0]
    assert (design["rank"], design["terms"]) == (34, 35)
    assert design["redundant"] == "AveBedrms, AveRooms bedroom_ratio"

    run = run_example("california", mirror, models={"forest": {"n_estimators": 100}})
    errors = run.out_of_fold("forest")[0] - run.split.train_target
    scores = [np.sqrt(np.mean(errors[run.split.folds.validation(k)] ** 2)) for k in range(10)]
    assert np.mean(scores) == approx(0.6453, abs=0.003)


def test_tips(mirror):
    tips = run_example("tips", mirror)
    expected = {
        "bill": "1.0178504",
        "bill_and_size": "1.0072561",
        "categories": "1.3616838",
        "everything": "1.0084663",
        "weekdays": "1.0087035",
    }
    for model, score in expected.items():
        assert tips.leaderboard.loc[model, "train_rmse"] == shown(score)
    terms = tips.coefficients("bill_and_size").loc[["total_bill", "size"]]
    assert terms["coefficient"].tolist() == [shown("0.09271334"), shown("0.19259779")]
    assert terms["standardized"].tolist() == [shown("0.82367924"), shown("0.18280397")]
    assert "day=Sat" in tips.coefficients("categories").index
    first_five = tips.pipeline("everything").predict(tips.split.train.sort_index().head())
    assert first_five == approx([2.738133, 2.323432, 3.370039, 3.367984, 3.747559], abs=1e-6)

    held_out = run_example("tips", mirror, split={"duplicates": "independent"}).leaderboard
    assert held_out.loc["bill_and_size", "train_rmse"] == shown("0.9803205")
    assert held_out.loc["bill_and_size", "test_rmse"] == shown("1.1381771")


def test_heights(mirror):
    heights = run_example("heights", mirror)
    line = heights.coefficients("ols")["coefficient"].tolist()
    assert line == [shown("-82.575743"), shown("3.0834764")]
    for model in ("ols", "with_cm"):
        assert heights.leaderboard.loc[model, "train_rmse"] == shown("10.0791137")
    assert heights.record("with_cm").on_train == approx(heights.record("ols").on_train, rel=1e-10)
    design = heights.rows("designs", "with_cm").iloc[0]
    assert (design["rank"], design["terms"]) == (1, 2)
    assert heights.coefficients("with_cm")["coefficient"].abs().max() < 100


def scores(run, model="ols"):
    return run.leaderboard.loc[model, ["cv_rmse", "train_rmse", "test_rmse"]].tolist()


def test_mpg(mirror):
    mpg = run_example("mpg", mirror)
    terms = mpg.coefficients("ols").loc[["horsepower", "horsepower^2", "horsepower^3"]]
    assert terms["coefficient"].tolist() == approx([-6.318766e-1, 2.529812e-3, -3.150868e-6])
    assert scores(mpg) == [shown("4.3144679"), shown("4.3471813"), shown("4.4362570")]


def test_mtcars(mirror):
    mtcars = run_example("mtcars", mirror)
    for degree, score in enumerate(["38.95580", "33.94829", "43.41394", "40.35286"], start=1):
        assert mtcars.cv_rmse("ols", degree=degree) == shown(score)


def test_credit(mirror):
    credit = run_example("credit", mirror)
    assert credit.cv_rmse("ols", degree=1) == shown("193.25776")
    assert scores(credit) == [shown("190.98180"), shown("184.88519"), shown("247.32918")]


def test_cubic():
    cubic = run_example("cubic", file="config/config.yaml")
    assert json.loads(cubic.leaderboard.loc["ols", "params"]) == {"degree": 3}
    assert scores(cubic) == [shown("2.9240992"), shown("2.7260425"), shown("3.1101814")]
    training = cubic.rows("complexity", "ols")["train_rmse"]
    assert len(training) == 25
    assert training.is_monotonic_decreasing
    assert training.iloc[-1] == shown("2.2711")


NIST = {"Norris": 1, "Pontius": 2, "Filip": 10, "Longley": 1}
NIST |= {f"Wampler{number}": 5 for number in range(1, 6)}


@pytest.mark.parametrize("engine", ["fast", "sklearn"])
@pytest.mark.parametrize("name", NIST)
def test_nist(name, engine, mirror, tmp_path):
    lines = (mirror / "nist" / f"{name}.dat").read_text().splitlines()
    certified = [float(line.split()[1]) for line in lines[:60] if re.match(r"\s+B\d+\s", line)]
    rows = [line.split() for line in lines[60:] if line.strip()]
    header = ["y", *(f"x{column}" for column in range(1, len(rows[0])))]
    (tmp_path / "nist.csv").write_text("\n".join(map(",".join, [header, *rows])))
    settings = {"data": str(tmp_path / "nist.csv"), "target": "y", "split": {"test_size": 0}}
    models = {"ols": {"degree": NIST[name], "engine": engine}}
    run = run_study(Study.model_validate(settings | {"models": models}))
    assert run.coefficients("ols")["coefficient"].tolist() == approx(certified, rel=1e-7, abs=0)
