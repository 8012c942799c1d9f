import numpy as np
from pytest import approx
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, learning_curve
from tests.studies import houses, run_example, run_on


def test_learning_curves_are_scikit_learns():
    run = run_on(houses(250).drop(columns="kind"), models={"ols": {"degree": 1}})
    x, y = run.split.train[["a", "b"]], run.split.train["y"]
    scoring = "neg_root_mean_squared_error"
    sizes, train, cv = learning_curve(LinearRegression(), x, y, cv=KFold(10), scoring=scoring)
    curve = run.rows("learning_curves", "ols")
    assert curve["train_rows"].tolist() == sizes.tolist()
    assert curve["train_rmse"].tolist() == approx(-train.mean(axis=1))
    assert curve["cv_rmse"].tolist() == approx(-cv.mean(axis=1))


def test_more_rows_help_a_tree_and_not_a_line():
    models = {"ols": {"degree": 1}, "tree": {"min_samples_leaf": 1}}
    run = run_on(houses(1500, noise=0.05), models=models)
    outlook = run.tables["more_rows"].set_index("model")["outlook"]
    assert (outlook["tree"], outlook["ols"]) == ("helps", "flat")


def test_bias_and_variance_add_up_to_the_error_on_fresh_samples():
    cubic = run_example("cubic", file="config/config.yaml")
    parts = cubic.rows("bias_variance", "ols")
    assert parts["variance"].is_monotonic_increasing
    assert parts["bias2"].round(9).is_monotonic_decreasing
    random, everywhere = np.random.RandomState(0), np.linspace(-2, 3, 100)
    x = cubic.split.train["x"].to_numpy()

    def fresh_error(degree):
        fit = np.polynomial.Polynomial.fit(x, x**3 + random.normal(0, 3, len(x)), degree)
        return np.mean((fit(everywhere) - everywhere**3 - random.normal(0, 3, 100)) ** 2)

    for degree in (1, 2, 3, 10, 25):
        total = parts.iloc[degree - 1][["bias2", "variance", "noise"]].sum()
        assert total == approx(np.mean([fresh_error(degree) for _ in range(400)]), rel=0.03)


def test_without_the_truth_bias_includes_the_noise():
    run = run_on(houses(600, noise=1), models={"tree": {"max_depth": [1, 12]}})
    shallow, deep = (row for _, row in run.rows("bias_variance", "tree").iterrows())
    assert shallow["bias2"] > deep["bias2"] > 0.5
    assert np.isnan(deep["noise"])


def test_a_curve_on_fewer_folds_follows_the_one_on_all():
    run = run_on(houses(600), models=["forest"])
    named = run_on(houses(600), models={"forest": run.summary["params"]})
    frugal, whole = (one.rows("learning_curves", "forest") for one in (run, named))
    assert (run.record("forest").curve_sizes[0, :, 2] > 0).sum() == 3
    assert frugal["train_rows"].tolist() == whole["train_rows"].tolist()
    assert frugal["cv_rmse"].iloc[-1] == whole["cv_rmse"].iloc[-1]
    assert frugal["cv_rmse"].tolist() == approx(whole["cv_rmse"].tolist(), rel=0.1)


def test_with_leave_one_out_a_curve_pools_its_errors():
    run = run_on(houses(12), cv={"folds": "loo"}, models=["ols"])
    assert run.rows("learning_curves", "mean")["cv_rmse"].iloc[-1] == approx(run.cv_rmse("mean"))
