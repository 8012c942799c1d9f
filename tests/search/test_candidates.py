import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.model_selection import ParameterSampler
from tests.studies import houses, run_on

from foldwise.errors import InputError
from foldwise.search.internals import check_parameters, takes_whole_numbers


def candidates(family, **settings):
    return run_on(houses(), models={family: settings}).task(family).candidates


def values(family, name, given, **settings):
    return [params[name] for params in candidates(family, **{name: given}, **settings)]


def test_grids_and_ranges():
    assert values("lasso", "alpha", {"from": 0, "to": 0.4, "steps": 5}) == [0, 0.1, 0.2, 0.3, 0.4]
    assert values("ridge", "alpha", {"from": "1e-2", "to": 1, "steps": 3, "log": True}) == [
        0.01,
        0.1,
        1,
    ]
    assert values("tree", "max_depth", {"from": 2, "to": 4}) == [2, 3, 4]
    assert values("tree", "max_depth", {"from": 1, "to": 3, "steps": 9}) == [1, 2, 3]
    assert values("tree", "max_depth", ["None", "3", 4.0]) == [None, 3, 4]


def test_draws_are_those_of_parameter_sampler():
    drawn = candidates(
        "forest",
        n_iter=6,
        max_features={"from": 0.2, "to": 1},
        max_depth={"from": 2, "to": 9},
        ccp_alpha={"from": 1e-4, "to": 1, "log": True},
    )
    space = {
        "max_features": stats.uniform(0.2, 0.8),
        "max_depth": stats.randint(2, 10),
        "ccp_alpha": stats.loguniform(1e-4, 1),
    }
    assert drawn == list(ParameterSampler(space, 6, random_state=1))


def test_whole_ends_do_not_make_a_penalty_a_count():
    assert all(0 < alpha < 1 for alpha in values("lasso", "alpha", {"from": 0, "to": 1}, n_iter=5))


@pytest.mark.parametrize("family", ["ridge", "lasso", "elastic_net"])
def test_an_alpha_that_is_not_named_is_searched(family):
    found = candidates(family, degree=2)
    assert len({params["alpha"] for params in found}) > 8
    assert {params["degree"] for params in found} == {2}


def test_naming_a_parameter_replaces_the_default_search():
    assert len(candidates("forest")) > 1
    assert candidates("forest", max_depth=3) == [{"max_depth": 3}]


@pytest.mark.parametrize(
    ("family", "settings", "message"),
    [
        ("lasso", {"alpah": 1}, "Did you mean 'alpha'"),
        ("boosting", {"num_leafs": 4}, "Did you mean 'num_lea"),
        ("forest", {"n_itr": 4}, "Did you mean 'n_iter'"),
        ("lasso", {"alpha": {"from": 0, "to": 1}}, "needs `steps`"),
        ("lasso", {"alpha": -1}, "alpha"),
        ("tree", {"min_samples_leaf": 0}, "min_samples_leaf"),
        ("boosting", {"num_leaves": 1}, "num_leaves"),
        ("boosting", {"early_stopping_rounds": 5}, "nothing stops early"),
        ("ols", {"degree": 0}, "from 1 to 50"),
        ("ols", {"degree": 40}, "terms"),
        ("ols", {"components": 0.5}, "whole number"),
        ("tree", {"max_depth": {"from": 1, "to": 10**9}}, "limit is 10,000"),
        ("custom", {"estimator": "sklearn.svm.SVRR"}, "cannot load"),
        ("custom", {"estimator": "sklearn.svm.SVC"}, "not a scikit-learn regressor"),
        ("custom", {"estimator": "os.getcwd"}, "not a scikit-learn regressor"),
    ],
)
def test_bad_parameters_are_refused(family, settings, message):
    with pytest.raises(InputError, match=message):
        candidates(family, **settings)


def test_a_whole_default_does_not_make_a_parameter_a_count():
    kernel_ridge = {"estimator": "sklearn.kernel_ridge.KernelRidge"}
    assert len(values("custom", "alpha", {"from": 0, "to": 1, "steps": 11}, **kernel_ridge)) == 11


@pytest.mark.parametrize(("kernel", "own", "expanded"), [("poly", 2, False), ("rbf", 3, True)])
def test_degree_goes_to_an_estimator_that_uses_it(kernel, own, expanded):
    svr = {"estimator": "sklearn.svm.SVR", "kernel": kernel, "degree": 2}
    pipeline = run_on(houses(60), models={"svr": svr}).pipeline("svr")
    assert (pipeline[-1].degree, "expand" in pipeline.named_steps) == (own, expanded)


def test_scikit_learn_still_says_what_a_parameter_takes():
    assert takes_whole_numbers(Ridge(), "max_iter")
    assert takes_whole_numbers(Ridge(), "alpha") is False
    with pytest.raises(ValueError, match="alpha"):
        check_parameters(Ridge(alpha=-1))
