import pytest
from tests.studies import houses, run_on

from foldwise.errors import InputError
from foldwise.families.boosting.parameters import ALWAYS, NEEDS, main_names


def scores(**params):
    models = {"boosting": {"num_trees": 25, "min_data": 5} | params}
    return run_on(houses(), models=models, cv={"folds": 2}).record("boosting").cv_rmse.tolist()


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("eta", [0.1, 0.3]),
        ("max_leaves", [3, 9]),
        ("l2_regularization", [0, 9]),
        ("l1_regularization", [0, 9]),
        ("min_hessian", [1, 20]),
        ("sub_feature", [0.4, 1.0]),
        ("subsample", [0.5, 1.0]),
        ("bagging", [0.5, 1.0]),
        ("boost", ["gbdt", "dart"]),
        ("loss", ["l1", "l2"]),
    ],
)
def test_a_parameter_takes_effect_under_any_name(name, values):
    first, second = scores(**{name: values})
    assert first != second
    assert [first, second] == scores(**{main_names()[name]: values})


def test_threads_change_nothing():
    assert len({*scores(n_jobs=[1, 2]), *scores(num_threads=2)}) == 1


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"eta": 0.1, "learning_rate": 0.2}, "are one parameter"),
        ({"drop_rate": 0.2}, "no effect without boosting_type: dart"),
        ({"linear_lambda": 1}, "no effect without linear_tree: true"),
        ({"is_unbalance": True}, "no such parameter"),
    ],
)
def test_a_parameter_that_would_do_nothing_is_refused(params, words):
    with pytest.raises(InputError, match=words):
        run_on(houses(), models={"boosting": params}).task("boosting").candidates  # noqa: B018


def test_lightgbm_knows_every_name_that_is_offered():
    assert {*ALWAYS.split(), *NEEDS} <= set(main_names().values())
