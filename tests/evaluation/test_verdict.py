import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from tests.studies import houses, run_on

from foldwise.config.metrics import RMSE
from foldwise.config.settings import CrossValidation, SplitSettings
from foldwise.evaluation.bootstrap import Selection, with_interval
from foldwise.evaluation.expectation import Expectations
from foldwise.evaluation.standings import Standings
from foldwise.evaluation.verdict import compare
from foldwise.fitting.blending import fit_blend
from foldwise.fitting.scores import Scoring
from foldwise.splitting.dealing import assign_folds


def zeros(rows):
    return Scoring(RMSE, np.zeros(rows), np.ones(rows))


def folds_of(rows, folds=10):
    return assign_folds(np.arange(rows), SplitSettings(), CrossValidation(folds=folds))


def test_the_gap_is_nadeau_and_bengios_with_bonferronis_correction():
    run = run_on(houses(250), models={"ols": {"degree": 2}, "tree": {"max_depth": 4}})
    tree, ols = (run.rows("fold_scores", name)["rmse"].to_numpy() for name in ("tree", "ols"))
    error = np.sqrt(np.var(tree - ols, ddof=1) * (1 / 10 + 1 / 9))
    expected = stats.t.interval(1 - 0.05 / 2, 9, np.mean(tree - ols), error)
    low, high = run.leaderboard.loc["tree", ["gap_low", "gap_high"]]
    assert high == approx(expected[1])
    assert expected[0] <= low < np.mean(tree - ols)


@given(st.integers(0, 999), st.floats(0, 1e6), st.integers(1, 100))
def test_a_model_that_lost_all_ten_folds_is_worse(seed, wild, comparisons):
    random = np.random.RandomState(seed)
    winner = random.standard_t(2, size=(1, 100))
    rival = winner * random.uniform(1.01, 2, 10).repeat(10)
    rival[0, 0] += wild * np.sign(rival[0, 0])
    found = compare(rival, winner, zeros(100), folds_of(100), comparisons)
    assert (found.verdict, found.folds_lost) == ("worse", 10)
    assert 0 < found.gap_low <= found.gap_high


def test_a_fold_that_is_lost_by_far_does_not_save_a_model():
    winner, noise = np.random.RandomState(0).normal(size=(2, 1, 5000))
    rival = winner + noise
    rival[0, 0] = 100
    assert compare(rival, winner, zeros(5000), folds_of(5000, 5), 1).verdict == "worse"


@given(seed=st.integers(0, 999), extra=st.floats(0.01, 1), folds=st.sampled_from([3, 10, "loo"]))
def test_the_interval_and_the_verdict_agree(seed, extra, folds):
    winner, noise = np.random.RandomState(seed).normal(size=(2, 1, 120))
    found = compare(winner + extra * noise, winner, zeros(120), folds_of(120, folds), 3)
    best = np.sqrt((winner.reshape(1 if folds == "loo" else folds, -1) ** 2).mean(axis=1)).mean()
    assert (found.verdict == "worse") == (found.gap_low > 0)
    assert (found.verdict == "tied") == (found.gap_low <= 0 and found.gap_high < best / 10)


def test_one_wild_fold_is_unclear_and_never_tied():
    winner = np.random.RandomState(0).normal(size=(1, 200))
    wild = winner * 0.999
    wild[0, 7] = 500
    found = compare(wild, winner, zeros(200), folds_of(200), 1)
    assert (found.verdict, found.folds_lost) == ("unclear", 1)


def test_exact_models_tie_and_the_simplest_wins():
    frame = houses().assign(y=lambda table: 2 * table["a"] - table["b"])
    run = run_on(frame, models={"ols": {}, "lasso": {"alpha": 0}, "blend": {}})
    assert run.summary["winner"] == "ols"
    assert set(run.summary["tied"]) == {"lasso"}
    assert run.leaderboard.loc["blend", "verdict"] == "same"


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
    selection, corrected = Selection(np.ones(200), seed=1), []
    for losses in samples:
        leader = losses.sum(axis=1).argmin()
        fair = losses[leader] * selection.optimism(losses, leader)
        corrected.append(selection.estimate(fair, zeros(200)).value)
    assert np.sqrt(samples.mean(axis=2).min(axis=1)).mean() < 0.9
    assert np.mean(corrected) == approx(1, abs=0.03)


def test_groups_widen_an_interval():
    errors = np.repeat(np.random.RandomState(0).normal(size=20), 50)
    by_row, by_group = (
        with_interval(errors, zeros(1000), np.arange(1000) // size, 1) for size in (1, 50)
    )
    assert by_row.value == approx(by_group.value)
    assert by_group.high - by_group.low > 4 * (by_row.high - by_row.low)


def test_a_rival_that_explodes_on_one_row_changes_no_expected_error():
    frame, tree = houses(), {"tree": {"min_samples_leaf": 3}}
    frame.loc[run_on(frame).split.train.index[0], "b"] = 90
    alone, beside = (
        run_on(frame, models=one).summary for one in (tree, tree | {"ols": {"degree": 2}})
    )
    assert beside["winner"] == "tree"
    assert beside["expected_rmse"] == approx(alone["expected_rmse"])


def test_a_blend_of_lucky_candidates_is_corrected_too():
    """Each member is the luckiest of 40 trees on noise, and their blend inherits all that luck."""
    random = np.random.RandomState(1)
    frame = pd.DataFrame(random.normal(size=(100, 20))).assign(y=random.normal(size=100))
    trees = {"family": "tree", "max_features": 1, "max_depth": 1, "min_samples_leaf": 30}
    seeds = ({"from": 40 * at, "to": 40 * at + 39} for at in range(4))
    models = {f"t{at}": trees | {"random_state": one} for at, one in enumerate(seeds)}
    run = run_on(frame, models=models | {"blend": {}}, split={"test_size": 0}, cv={"folds": 3})
    members, scoring = list(map(run.record, models)), Scoring.of("rmse", run.split)
    blend = fit_blend("blend", members, run.split, run.study)
    records = [*members, blend]
    for record in members:
        record.cv_score = record.cv_score + 9  # so that the blend leads
    expected = Expectations(Standings(records, run.split, "rmse"), seed=1).of(blend)["score"].value
    pooled = scoring.score(blend.out_of_fold[0] - scoring.target)
    assert pooled < frame["y"].std(ddof=0) < expected


def test_the_floor_is_pooled_as_the_expected_error_is():
    run = run_on(houses(40), models=["mean"])
    assert run.summary["floor_score"] == approx(run.summary["expected_score"])
    assert run.summary["floor_score"] > 1.01 * run.summary["cv_score"]
