import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from tests.studies import houses, run_on

from foldwise.config.settings import CrossValidation, SplitSettings
from foldwise.evaluation.bootstrap import corrected_for_selection, with_interval
from foldwise.evaluation.conformal import Band
from foldwise.evaluation.verdict import compare
from foldwise.splitting.dealing import assign_folds


def folds_of(rows, folds=10):
    return assign_folds(np.arange(rows), SplitSettings(), CrossValidation(folds=folds))


def test_the_gap_is_nadeau_and_bengios_with_bonferronis_correction():
    run = run_on(houses(250), models={"ols": {"degree": 2}, "tree": {"max_depth": 4}})
    tree, ols = (run.rows("fold_scores", name)["rmse"].to_numpy() for name in ("tree", "ols"))
    error = np.sqrt(np.var(tree - ols, ddof=1) * (1 / 10 + 1 / 9))
    expected = stats.t.interval(1 - 0.05 / 2, 9, np.mean(tree - ols), error)
    assert run.leaderboard.loc["tree", ["gap_low", "gap_high"]].tolist() == approx(expected)


@given(seed=st.integers(0, 999), extra=st.floats(0.01, 1), folds=st.sampled_from([3, 10, "loo"]))
def test_the_interval_and_the_verdict_agree(seed, extra, folds):
    winner, noise = np.random.RandomState(seed).normal(size=(2, 1, 120))
    found = compare(winner + extra * noise, winner, np.zeros(120), folds_of(120, folds), 3)
    best = np.sqrt((winner.reshape(1 if folds == "loo" else folds, -1) ** 2).mean(axis=1)).mean()
    assert (found.verdict == "worse") == (found.gap_low > 0)
    assert (found.verdict == "tied") == (found.gap_low <= 0 and found.gap_high < best / 10)


def test_one_wild_fold_is_unclear_and_never_tied():
    winner = np.random.RandomState(0).normal(size=(1, 200))
    wild = winner * 0.999
    wild[0, 7] = 500
    found = compare(wild, winner, np.zeros(200), folds_of(200), 1)
    assert (found.verdict, found.folds_lost) == ("unclear", 1)


def test_exact_models_tie_and_the_simplest_wins():
    frame = houses().assign(y=lambda table: 2 * table["a"] - table["b"])
    run = run_on(frame, models={"ols": {}, "lasso": {"alpha": 0}, "blend": {}})
    assert run.summary["winner"] == "ols"
    assert set(run.summary["tied"]) == {"lasso", "blend"}


def test_nothing_beats_the_mean_on_noise():
    frame = houses().assign(y=np.random.RandomState(1).normal(size=200))
    summary = run_on(frame, models=["ols", "lasso", "tree"]).summary
    assert not summary["beats_mean"]
    assert summary["simplest"]["model"] == "mean"


def test_the_simplest_candidate_and_the_edge():
    summary = run_on(houses(), models={"ols": {"degree": [1, 2]}}).summary
    assert summary["edges"] == ["degree = 2 is the highest value tried"]
    summary = run_on(houses(), models={"ridge": {"degree": [1, 2, 3], "alpha": 0}}).summary
    assert (summary["simplest"]["params"]["degree"], summary["edges"]) == (2, [])


def test_the_correction_undoes_the_luck_of_many_equal_candidates():
    samples = np.random.RandomState(0).normal(size=(30, 100, 200)) ** 2
    corrected = [corrected_for_selection(one, np.ones(one.shape), 1).value for one in samples]
    assert np.sqrt(samples.mean(axis=2).min(axis=1)).mean() < 0.9
    assert np.mean(corrected) == approx(1, abs=0.03)


def test_groups_widen_an_interval():
    errors = np.repeat(np.random.RandomState(0).normal(size=20), 50)
    by_row, by_group = (with_interval(errors, np.arange(1000) // size, 1) for size in (1, 50))
    assert by_row.value == approx(by_group.value)
    assert by_group.high - by_group.low > 4 * (by_row.high - by_row.low)


def test_the_band_is_the_conformal_quantile():
    assert Band.from_residuals(np.arange(1.0, 100)[None], np.zeros(99), None).half_width == 90
    assert Band.from_residuals(np.array([[1, np.nan, 3]]), np.zeros(3), None).half_width == 3


def test_a_band_on_the_log_scale_covers_small_and_large_targets_alike():
    random = np.random.RandomState(0)
    x = random.uniform(0, 8, 5000)
    frame = pd.DataFrame({"x": x, "y": np.exp(x + random.normal(0, 0.3, 5000))})
    run = run_on(frame, target_transform="log", models={"ols": {"degree": 1}})
    band = Band(run.summary["prediction_interval"]["half_width"], "log")
    predicted, test = run.record("ols").on_test, run.split.test
    for half in (test["x"] < 4, test["x"] >= 4):
        assert band.coverage(predicted[half], test["y"][half]) == approx(0.9, abs=0.04)
