import numpy as np
import pytest
from pytest import approx
from tests.studies import houses, run_on


@pytest.mark.parametrize(
    "model",
    [
        {"family": "ols", "degree": 3},
        {"family": "lasso", "degree": 2, "alpha": 0.01},
        {"family": "ridge", "components": 3, "alpha": 2},
    ],
)
def test_the_coefficients_reproduce_the_predictions(model):
    run = run_on(houses(), models={"m": model})
    test, total = run.split.test, 0
    columns = {"intercept": 1, "a": test["a"], "b": test["b"]}
    columns |= {f"kind={kind}": test["kind"] == kind for kind in ("flat", "house", "loft")}
    for term, coefficient in run.coefficients("m")["coefficient"].items():
        factors = (factor.partition("^") for factor in term.split())
        total += coefficient * np.prod([columns[n] ** int(p or 1) for n, _, p in factors], axis=0)
    assert total == approx(run.record("m").on_test)


def test_vif_is_one_over_the_unexplained_share():
    frame = houses().drop(columns="kind").assign(b=lambda table: table["a"] + table["b"] / 5)
    run = run_on(frame, models={"ols": {"degree": 1}})
    expected = 1 / (1 - run.split.train["a"].corr(run.split.train["b"]) ** 2)
    assert run.coefficients("ols")["vif"].tolist()[1:] == approx([expected] * 2)


@pytest.mark.parametrize(
    "model", [{"family": "ols", "degree": 2}, {"family": "ridge", "alpha": 1e-9}]
)
def test_without_an_intercept_the_line_passes_through_the_origin(model):
    frame = houses()[["a"]].assign(y=lambda table: 3 * table["a"])
    run = run_on(frame, models={"m": model | {"fit_intercept": False}})
    assert run.cv_rmse("m") < 1e-6
    assert run.coefficients("m")["coefficient"].tolist()[:2] == approx([0, 3])
