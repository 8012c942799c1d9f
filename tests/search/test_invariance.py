"""What must not change a score: test rows, other rows of a fold, units, company and cores."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tests.studies import houses, reviews, run_on

LINEAR = ["ols", "ridge", "lasso", "elastic_net"]
MODELS = {
    "ols": {"degree": [1, 2]},
    "ridge": {"degree": 2, "alpha": [0.1, 10]},
    "lasso": {"degree": 2, "alpha": [0.001, 0.1]},
    "elastic_net": {"components": 2, "alpha": [0.001, 0.1]},
    "tree": {"min_samples_leaf": [2, 9]},
    "forest": {"n_estimators": 10, "min_samples_leaf": [2, 9]},
    "boosting": {"n_estimators": [10, 30]},
    "kernel": {"noise": [0.2, 1]},
    "network": {"cycles": [1, 2], "width": 8, "seeds": 2},
    "custom": {"estimator": "sklearn.svm.SVR", "C": [1, 10]},
}


def awkward():
    """With gaps to impute, prose, and a category too large for indicators."""
    frame = houses(400)
    street = np.random.RandomState(1).randint(150, size=len(frame)).astype(str)
    frame = frame.assign(notes=reviews(400)["notes"], street=np.char.add("s", street))
    return frame.assign(b=frame["b"].mask(frame.index % 7 == 0))


def test_other_test_targets_change_no_score_and_no_choice():
    models = MODELS | {"blend": {}, "default": {"family": "lasso"}}
    run = run_on(awkward(), models=models, cv={"folds": 3})
    test = run.split.test.assign(y=-1e6 * run.split.test["y"], a=1e6)
    other = run.with_rows(test=test)
    for table in ("candidates", "fold_scores", "learning_curves", "coefficients", "bias_variance"):
        pd.testing.assert_frame_equal(run.tables[table], other.tables[table], check_exact=True)
    for key in ("winner", "params", "tied", "expected_rmse", "prediction_interval"):
        assert run.summary[key] == other.summary[key]
    assert run.summary["test_rmse"] != other.summary["test_rmse"]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("table", [houses, awkward])
@pytest.mark.parametrize("column", ["a", "y"])
def test_a_wild_validation_row_changes_no_other_row_of_its_fold(model, table, column):
    run = run_on(table(), models={model: MODELS[model]}, cv={"folds": 3})
    wild, *others = run.split.folds.validation(1)
    train = run.split.train.copy()
    train.iloc[wild, train.columns.get_loc(column)] = 1e12
    changed = run.with_rows(train=train).out_of_fold(model)
    assert changed[:, others] == approx(run.out_of_fold(model)[:, others], rel=1e-9)


@pytest.mark.parametrize("factor", [1e9, 1e-9])
@pytest.mark.parametrize("column", ["a", "y"])
def test_units_change_no_default_search(factor, column):
    models = [*LINEAR, "tree", "forest"]
    frame = houses(300)
    run, scaled = (
        run_on(frame.assign(**{column: frame[column] * by}), models=models, cv={"folds": 3})
        for by in (1, factor)
    )
    unit = factor if column == "y" else 1
    for model in models:
        tolerance = 1e-8 if model in LINEAR else 0.01
        scores = scaled.record(model).cv_rmse / unit
        assert scores == approx(run.record(model).cv_rmse, rel=tolerance), model
        test_rmse = scaled.leaderboard.loc[model, "test_rmse"] / unit
        # scikit-learn breaks tied splits by rounding error, which one tree does not average out.
        tolerance = {"tree": 0.15, "forest": 0.03}.get(model, tolerance)
        assert test_rmse == approx(run.leaderboard.loc[model, "test_rmse"], rel=tolerance)


@pytest.mark.parametrize("model", ["tree", "forest", "boosting"])
def test_a_saved_tree_model_survives_offsets(model):
    frame = houses()
    shifted = frame.assign(y=frame["y"] + 1e9, b=frame["b"] + 1.7e9)
    runs = [run_on(one, models={model: MODELS[model]}, cv={"folds": 3}) for one in (frame, shifted)]
    plain, offset = (run.leaderboard.loc[model, ["cv_rmse", "test_rmse"]].tolist() for run in runs)
    assert offset == approx(plain, rel=0.1)


@pytest.mark.parametrize("model", MODELS)
def test_a_candidate_does_not_depend_on_its_company_or_the_cores(model):
    together = run_on(houses(), models={model: MODELS[model]}, cv={"folds": 3})
    last = {name: one[-1] if isinstance(one, list) else one for name, one in MODELS[model].items()}
    alone = run_on(houses(), models={model: last}, cv={"folds": 3}, threads=3)
    assert np.array_equal(alone.out_of_fold(model)[0], together.out_of_fold(model)[-1])
