import pytest

from foldwise.config.loading import load_config
from foldwise.config.settings import Study
from foldwise.errors import InputError

BASE = {"data": "houses.csv", "target": "price"}


def study(**settings):
    return load_config({"studies": {"s": BASE | settings}}).studies["s"]


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ("data/houses.csv.gz", "houses"),
        ("My Houses (2020).xlsx", "My Houses (2020)"),
        ("https://example.org/a/tips.csv?raw=1", "tips"),
        ("../{odd}.csv", "_odd_"),
        ({"sklearn": "diabetes"}, "diabetes"),
    ],
)
def test_a_lone_study_is_named_after_its_data(data, name):
    assert list(load_config(BASE | {"data": data}).studies) == [name]


def test_models_have_one_order_and_always_the_mean():
    models = study(models={"forest": None, "big": {"family": "ols"}, "lasso": {}}).models
    assert list(models) == ["mean", "big", "lasso", "forest"]
    assert "custom" not in study().models
    assert {"boosting", "blend"} < study().models.keys()


def test_values_from_the_command_line_arrive_as_text():
    found = study(target=2020, cv={"folds": "5"}, models={"lasso": {"alpha": ["1e-3", "1"]}})
    assert (found.target, found.cv.folds) == ("2020", 5)
    assert found.models["lasso"].params == {"alpha": [0.001, 1]}


def test_stored_settings_load_as_they_were():
    models = {"lasso": {"alpha": {"from": 0, "to": 1, "steps": 3}, "features": {"use": "a"}}}
    found = study(models=models, features={"recode": {"a": {True: 1}}})
    assert Study.model_validate(found.model_dump(mode="json")) == found


def test_a_model_adds_to_the_features_of_its_study():
    models = {"ols": {"features": {"drop": "b"}}, "tree": {"features": {"use": "a"}}}
    found = study(features={"drop": "a"}, models=models)
    assert found.features_of("ols").drop == ["a", "b"]
    assert (found.features_of("tree").use, found.features_of("tree").drop) == (["a"], [])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"targte": "x"}, "studies.s.targte: unknown key. Did you mean 'target'?"),
        ({"split": {"testsize": 1}}, "split.testsize: unknown key. Did you mean 'test_size'?"),
        ({"split": {"test_size": 20}}, "split.test_size: should be less than 1, not 20"),
        ({"split": 0.2}, "split: expected keys with values"),
        ({"cv": {"folds": 1}}, "cv.folds: give a whole number from 2"),
        ({"cv": {"folds": "loo"}, "split": {"time": "t"}}, "train on the future"),
        ({"models": {"forrest": {}}}, "Did you mean 'forest'?"),
        ({"models": {"../x": {"family": "ols"}}}, "this name becomes a folder"),
        ({"models": {"mean": {"family": "ols"}}}, "models.mean: this name is kept"),
        ({"models": {"custom": {}}}, "goes with `estimator`"),
        ({"models": {"ols": {"degree": {"form": 1}}}}, "ols.degree.form: unknown key"),
        ({"models": {"ols": {"degree": []}}}, "the list is empty"),
        ({"models": {"ols": [1, 2]}}, "models.ols: expected keys"),
        ({"features": {"derive": {"x": "a +"}}}, "features.derive.x: cannot read"),
        ({"data": {"path": "a", "url": "b"}}, "exactly one of"),
        ({"target": False}, "Put it in quotes"),
    ],
)
def test_a_fault_names_its_place_and_cause(settings, message):
    with pytest.raises(InputError) as raised:
        study(**settings)
    assert message in str(raised.value)


def test_a_missing_key_is_named():
    with pytest.raises(InputError, match="target: this key is required"):
        load_config({"data": "houses.csv"})


def test_a_model_recodes_on_top_of_its_study():
    models = {"ols": {"features": {"recode": {"kind": {"loft": "L"}}}}}
    found = study(features={"recode": {"kind": {"flat": "F"}}}, models=models)
    assert found.features_of("ols").recode == {"kind": {"flat": "F", "loft": "L"}}
