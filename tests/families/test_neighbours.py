import numpy as np
import pandas as pd
import pytest
from pytest import approx
from tests.studies import houses, run_on

from foldwise.errors import InputError
from foldwise.families.boosting.neighbours import Neighbours


def offered(run):
    return {
        one for params in run.task("boosting").candidates for one in params["styles"].split("+")
    }


@pytest.mark.parametrize("copies", [1, 3])
def test_a_training_row_learns_nothing_of_its_own_target_from_its_neighbours(copies):
    random = np.random.RandomState(0)
    x, y = np.tile(random.rand(600, 3), (copies, 1)), np.tile(random.normal(size=600), copies)
    near = Neighbours(x, y, None, copies_together=copies > 1)
    links = np.corrcoef(y, near.apply(x, training=True).T)[0, 1:]
    assert np.abs(links).max() < 0.2
    assert near.apply(x)[:, 3] == approx(y, abs=1e-6)


@pytest.mark.parametrize(
    ("split", "copies", "styles"),
    [
        ({}, 1, {"neighbours"}),
        ({}, 2, {"other_neighbours"}),
        ({"group": "street"}, 1, set()),
        ({"time": "street"}, 1, set()),
        ({"near": ["a", "b"]}, 1, set()),
    ],
)
def test_neighbours_are_offered_only_where_a_new_row_would_have_the_same(split, copies, styles):
    frame = houses(3000 // copies).assign(street=lambda rows: rows.index % 200)
    run = run_on(pd.concat([frame] * copies, ignore_index=True), split=split, models="boosting")
    assert {one for one in offered(run) if "neighbours" in one} == styles


def test_neighbours_cannot_be_asked_for_across_groups():
    frame = houses(100).assign(street=lambda rows: rows.index % 20)
    with pytest.raises(InputError, match="give styles of"):
        models = {"boosting": {"styles": "neighbours"}}
        offered(run_on(frame, split={"group": "street"}, models=models))


@pytest.mark.parametrize("column", ["a", "y"])
def test_a_wild_validation_row_is_no_neighbour_in_its_fold(column):
    models = {"boosting": {"styles": "neighbours", "n_estimators": 20}}
    run = run_on(houses(300), cv={"folds": 3}, models=models)
    wild, *others = run.split.folds.validation(1)
    train = run.split.train.copy()
    train.iloc[wild, train.columns.get_loc(column)] = 1e12
    changed = run.with_rows(train=train).out_of_fold("boosting")
    assert changed[:, others] == approx(run.out_of_fold("boosting")[:, others], rel=1e-9)
