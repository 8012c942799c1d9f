import numpy as np
import pytest
from pytest import approx
from tests.studies import houses, run_on

from foldwise.families.boosting.inputs import interacting_pairs
from foldwise.search.threads import predict_in_chunks

PREFIXES = {"n_estimators": [5, 40], "num_leaves": [3, 6]}


@pytest.mark.parametrize("search", [{"n_iter": 4}, PREFIXES, PREFIXES | {"boosting_type": "dart"}])
def test_shared_fits_equal_separate_ones(search):
    models = {"boosting": search, "plain": search | {"family": "boosting", "engine": "sklearn"}}
    run = run_on(houses(120), cv={"folds": 2}, models=models)
    assert run.out_of_fold("boosting") == approx(run.out_of_fold("plain"), rel=1e-12)


def test_threads_share_a_saved_model_safely():
    run = run_on(houses(), cv={"folds": 2}, models={"boosting": {}})
    pipeline, rows = run.pipeline("boosting"), houses(30_000)
    assert np.array_equal(
        predict_in_chunks(pipeline, rows, 3), predict_in_chunks(pipeline, rows, 1)
    )


def test_a_diagonal_is_found_among_noise():
    x = np.random.RandomState(0).normal(size=(2000, 6)).astype(np.float32)
    assert interacting_pairs(x, np.sign(x[:, 1] - x[:, 4]), None, 1) == [(1, 4)]
