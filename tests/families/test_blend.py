import numpy as np
from pytest import approx
from tests.studies import houses, run_on

from foldwise.config.metrics import RMSE
from foldwise.families.blend import weigh, weigh_each_fold
from foldwise.fitting.scores import Scoring


def zeros(rows):
    return Scoring(RMSE, np.zeros(rows), np.ones(rows))


def test_the_weights_are_the_best_mix():
    errors = np.random.RandomState(0).normal(size=(3, 20_000)) * [[1], [2], [1e6]]
    assert weigh(errors, zeros(20_000)) == approx([0.8, 0.2, 0], abs=0.01)
    assert weigh(errors * 1e-9, zeros(20_000)) == approx(weigh(errors, zeros(20_000)))


def test_a_fold_does_not_set_its_own_weights():
    folds = run_on(houses(), cv={"folds": 4, "repeats": 2}).split.folds
    errors = np.random.RandomState(0).normal(size=(3, 2, 160))
    changed = errors.copy()
    changed[0][:, folds.validation(5)] = 1e3
    before, after = (weigh_each_fold(one, folds, zeros(160)) for one in (errors, changed))
    assert np.array_equal(before[5], after[5])
    assert not np.allclose(before[4], after[4])


def test_in_time_a_blend_of_one_model_scores_as_that_model():
    frame, models = houses(600).assign(t=range(600)), {"ols": {"degree": 2}, "blend": {}}
    run = run_on(frame, split={"time": "t"}, features={"drop": "t"}, models=models)
    assert run.cv_rmse("blend") == approx(run.cv_rmse("ols"), rel=0.01)
