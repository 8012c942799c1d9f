import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from tests.studies import houses, run_on

from foldwise.families.kernel import process
from foldwise.families.kernel.process import GaussianProcess, surprise
from foldwise.families.network.perceptron import Perceptron, _layers, backward, forward
from foldwise.features.smooth import SmoothInputs


def surface(rows, seed=0):
    random = np.random.RandomState(seed)
    x = random.uniform(-2, 2, (rows, 4))
    return x, np.sin(2 * x[:, 0] + x[:, 1]) + random.normal(0, 0.05, rows)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("family", ["kernel", "network"])
def test_shared_fits_equal_separate_ones(family, weight):
    frame = houses(80).assign(w=lambda rows: 1 + rows.index % 3)
    models = {family: {}, "plain": {"family": family, "engine": "sklearn"}}
    run = run_on(frame, cv={"folds": 2}, weight=weight, models=models)
    assert run.out_of_fold(family) == approx(run.out_of_fold("plain"), rel=1e-5)


def test_the_process_is_scikit_learns_at_the_same_lengths():
    (x, y), query = surface(150), surface(20, seed=1)[0]
    weights = 1.0 + np.arange(len(y)) % 3
    ours = GaussianProcess().fit(x, y, weights)
    kernel = Matern(3**0.5 / ours.scales_, "fixed", nu=1.5)
    theirs = GaussianProcessRegressor(kernel, alpha=ours.likeliest_[-1] * weights.mean() / weights)
    theirs.fit(ours.inputs_(x), y - ours.level_)
    assert ours.predict(query) == approx(ours.level_ + theirs.predict(ours.inputs_(query)), 1e-4)
    assert ours.scales_[:2].min() > 5 * ours.scales_[2:].max()


def test_the_process_finds_the_noise():
    (x, y), (query, truth) = surface(400), surface(200, seed=1)
    assert np.std(GaussianProcess().fit(x, y).predict(query) - truth) < 1.25 * 0.05


def test_centres_come_close_to_the_exact_process(monkeypatch):
    (x, y), query = surface(400), surface(50, seed=1)[0]
    exact = GaussianProcess().fit(x, y).predict(query)
    monkeypatch.setattr(process, "EXACT_ROWS", 200)
    monkeypatch.setattr(process, "CENTRES", 200)
    assert GaussianProcess().fit(x, y).predict(query) == approx(exact, abs=0.06)


def test_the_likelihoods_gradient():
    rows = *surface(40), np.linspace(0.5, 1.5, 40)
    logs = np.array([-0.5, -1, 0.2, -2, -3])
    numeric = approx_fprime(logs, lambda at: surprise(at, *rows)[0], 1e-6)
    assert surprise(logs, *rows)[1] == approx(numeric, abs=1e-3)


def test_the_networks_gradient():
    (x, y), sizes = surface(10), [4, 3, 3, 1]
    flat, gradient = np.random.RandomState(0).normal(size=31), np.zeros(31)
    predicted, inputs, gates = forward(_layers(flat, sizes), x)
    backward(_layers(flat, sizes), inputs, gates, predicted - y, _layers(gradient, sizes))
    numeric = approx_fprime(flat, lambda at: np.sum((forward(_layers(at, sizes), x)[0] - y) ** 2))
    assert gradient == approx(numeric / 2, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("model", [GaussianProcess(), Perceptron()], ids=type)
def test_rows_of_next_to_no_weight_do_not_count(model):
    (x, y), (query, truth) = surface(500), surface(100, seed=1)
    spoiled = np.arange(len(y)) % 4 == 0
    model.fit(x, y + 5 * spoiled, np.where(spoiled, 1e-4, 1))
    assert np.abs(model.predict(query) - truth).mean() < 0.15


@pytest.mark.parametrize("model", [GaussianProcess(), Perceptron(cycles=1)], ids=type)
def test_constant_columns_and_targets_and_wild_rows_give_numbers(model):
    x, y = surface(30)
    assert model.fit(x, np.full(30, 7.0)).predict(x) == approx(7)
    x[:, 2] = 3
    assert np.isfinite(model.fit(x, y).predict(np.full((1, 4), 1e30))).all()


def test_a_spectrum_is_its_components_and_other_wide_tables_keep_what_matters():
    random = np.random.RandomState(0)
    spectra = random.normal(size=(200, 3)) @ random.normal(size=(3, 100))
    assert not len(SmoothInputs.of(spectra, spectra[:, 0]).columns)
    x = random.normal(size=(500, 300))
    assert {7, 250} <= set(SmoothInputs.of(x, x[:, 7] + np.abs(x[:, 250])).columns)


def test_on_a_smooth_surface_both_beat_a_forest():
    x, y = surface(300)
    frame = pd.DataFrame(x, columns=list("abcd")).assign(y=y)
    errors = run_on(frame, cv={"folds": 3}, models="forest, kernel, network").leaderboard["cv_rmse"]
    assert errors[["kernel", "network"]].max() < 0.6 * errors["forest"]
