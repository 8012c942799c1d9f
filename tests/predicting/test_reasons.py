import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from tests.studies import houses, run_on

import foldwise
from foldwise.evaluation import reasons
from foldwise.evaluation.reasons import background_of, reasons_for


@pytest.fixture(scope="module")
def run():
    models = {
        "line": {"family": "ols", "degree": 1},
        "stump": {"family": "tree", "max_depth": 1},
        "forest": {"n_estimators": 20},
        "blend": {"weights": {"line": 0.3, "forest": 0.7}},
    }
    frame = houses(300).assign(c=np.random.RandomState(1).normal(size=300))
    return run_on(
        frame.assign(y=frame["y"] + frame["a"] * frame["c"]), models=models, cv={"folds": 3}
    )


@pytest.fixture(scope="module")
def study(run):
    return foldwise.load(run.after("cross_validate"))


@pytest.mark.parametrize("model", ["mean", "line", "stump", "blend"])
def test_reasons_sum_to_the_prediction_whatever_the_other_rows(study, model):
    rows = houses(6, seed=3).assign(c=1.0, kind=["flat", None, "hut"] * 2).set_axis(list("uvwxyu"))
    found = study.predict(rows, model=model, reasons=True)
    parts = found.filter(like="reason_")
    assert list(parts) == [f"reason_{name}" for name in ("a", "b", "kind", "c") * (model != "mean")]
    assert (found["baseline"] + parts.sum(axis=1)).tolist() == approx(found["prediction"].tolist())
    pd.testing.assert_frame_equal(study.predict(rows[2:3], model=model, reasons=True), found[2:3])


def test_a_lines_reasons_are_its_coefficients_times_the_distance_from_the_mean(run, study):
    rows, slopes = run.split.test, run.coefficients("line")["coefficient"]
    found = study.predict(rows, model="line", reasons=True)
    for name in "abc":
        centre = rows[name] - found[f"reason_{name}"] / slopes[name]
        assert np.ptp(centre) < 1e-9
        known = run.split.train[name]
        assert centre.mean() == approx(known.mean(), abs=0.02 * known.std())


def test_a_column_that_the_model_ignores_has_no_part(run, study):
    parts = study.predict(run.split.test, model="stump", reasons=True).filter(like="reason_")
    assert (parts != 0).any().sum() == 1


def test_reasons_agree_with_the_shap_package(run):
    shap = pytest.importorskip("shap")
    columns, pipeline = ["a", "b", "kind", "c"], run.pipeline("blend")
    rows = run.split.test[columns][:8]
    baseline, parts = reasons_for(rows, run.split, pipeline.predict)
    kinds = np.array(["flat", "house", "loft"])

    def coded(frame):
        return frame.assign(kind=kinds.searchsorted(frame["kind"])).to_numpy(float)

    def predict(x):
        return pipeline.predict(
            pd.DataFrame(x, columns=columns).assign(kind=kinds[x[:, 2].astype(int)])
        )

    background = coded(background_of(run.split, columns, reasons.PREDICTIONS_PER_ROW // 6))
    exact = shap.ExactExplainer(predict, background)(coded(rows))
    assert baseline == approx(exact.base_values[0])
    assert np.abs(parts - exact.values).max(axis=None) < 0.02 * run.split.train_target.std()


@given(st.lists(st.integers(-3, 3), min_size=9, max_size=9))
def test_products_of_two_columns_are_shared_exactly(run, factors):
    columns, matrix = ["a", "b", "c"], np.reshape(factors, (3, 3))
    rows = run.split.test[columns][:3]
    parts = reasons_for(rows, run.split, lambda x: ((x.to_numpy() @ matrix) * x.to_numpy()).sum(1))[
        1
    ]
    x, b = rows.to_numpy()[:, None], background_of(run.split, columns, 75).to_numpy()
    exact = ((x - b) * ((x + b) / 2 @ (matrix + matrix.T))).mean(axis=1)
    np.testing.assert_allclose(parts, exact, atol=1e-9)


def test_too_many_rows_are_refused_at_once(run):
    with pytest.raises(foldwise.InputError, match="at most 100,000 rows at a time"):
        reasons_for(run.split.test[["a", "b", "c"]].iloc[[0] * 100_001], run.split, None)


def test_the_worst_rows_have_reasons_that_add_up(run):
    table, rows = run.tables["reasons"].groupby("row", sort=False), run.tables["worst_rows"]["row"]
    predicted = run.pipeline(run.summary["winner"]).predict(run.split.train.loc[rows])
    assert (table["reason"].sum() + table["baseline"].first()).tolist() == approx(predicted)
