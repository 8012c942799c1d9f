import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.base import clone
from sklearn.linear_model import Ridge
from tests.studies import FILLERS, reviews, run_on

from foldwise.features import text
from foldwise.features.slots import Feature
from foldwise.features.text import TextScore

LINE = {"ols": {"degree": 1}}


def test_prose_is_read_and_its_words_are_named():
    run = run_on(reviews(), cv={"folds": 3}, models=LINE)
    assert run.summary["test_rmse"] < 0.5 * run.leaderboard.at["mean", "test_rmse"]
    words = run.tables["words"].sort_values("effect")["word"].tolist()
    assert (words[0], words[-1]) == ("awful", "superb")
    page = (run.after("report") / "report.html").read_text()
    assert "superb" in page


def test_codes_and_peoples_names_are_still_left_out():
    pairs = [f"{one} {other}".title() for one in FILLERS for other in FILLERS[:10]]
    frame = reviews().assign(person=pairs, code=[f"INV {at} X" for at in range(300)])
    roles = run_on(frame, models=LINE).split.roles
    assert (roles.texts, roles.identifiers) == (["notes"], ["person", "code"])


def test_a_column_can_be_named_as_text_or_as_a_category():
    frame = reviews(25)
    named = run_on(frame, features={"text": "notes"}, cv={"folds": 2}, models=LINE)
    assert "text(notes)" in named.coefficients("ols").index
    plain = run_on(reviews(), features={"categorical": "notes"}, cv={"folds": 2}, models=LINE)
    assert "text(notes)" not in plain.coefficients("ols").index


@pytest.mark.parametrize("model", ["ridge", "tree", "boosting"])
def test_words_say_nothing_of_noise(model):
    frame = reviews().assign(y=np.random.RandomState(5).normal(size=300))
    errors = run_on(frame, cv={"folds": 3}, models=model).leaderboard["cv_rmse"]
    assert 0.97 < errors[model] / errors["mean"] < 1.1


def test_a_folds_predictions_are_those_of_a_fit_on_its_own_rows():
    run = run_on(reviews(), cv={"folds": 3}, models=LINE)
    train, folds = run.split.train, run.split.folds
    trained, validated = train.take(folds.train(1)), train.take(rows := folds.validation(1))
    refitted = clone(run.pipeline("ols")).fit(trained, trained["y"])
    assert refitted.predict(validated) == approx(run.record("ols").out_of_fold[0, rows])


def test_a_training_rows_score_knows_neither_its_target_nor_a_copys():
    frame = pd.concat([reviews(100)] * 2, ignore_index=True)
    codes = np.transpose(Feature.of_text("notes", frame["notes"]).word_codes(frame["notes"]))
    y, own = frame["y"].to_numpy(), frame.index % 100 == 3
    before, after = (TextScore.learn(codes, one, None)[1] for one in (y, y + 50 * own))
    assert after[3] - before[3] < 1  # the mean has moved by 0.5
    assert np.abs(after - before).max() > 3


def test_the_slopes_are_a_ridges(monkeypatch):
    monkeypatch.setattr(text, "ITERATIONS", 60)
    random = np.random.RandomState(0)
    matrix, y, weights = random.rand(50, 8), random.normal(size=50), random.rand(50)
    expected = Ridge(text.PENALTY, fit_intercept=False).fit(matrix, y, weights).coef_
    assert text._ridges(matrix, y, weights[:, None])[:, 0] == approx(expected)


@given(st.lists(st.none() | st.text(max_size=20), min_size=1, max_size=5))
def test_any_new_text_gets_a_score(texts):
    frame = reviews(40)
    feature = Feature.of_text("notes", frame["notes"])
    score = TextScore.learn(
        np.transpose(feature.word_codes(frame["notes"])), frame["y"].to_numpy(), None
    )[0]
    scores = score(np.transpose(feature.word_codes(pd.Series(texts, dtype="str"))))
    assert np.isfinite(scores).sum() == len(texts)


def test_trees_may_decline_the_words_of_a_category():
    frame = reviews(60).sample(300, replace=True, random_state=0).reset_index(drop=True)
    frame["a"] = np.random.RandomState(0).normal(size=300)
    task = run_on(frame, models=["tree"]).task("tree")
    seen = {
        params.get("label_words"): task.fit(params)[-1].regressor_["encode"].get_feature_names_out()
        for params in task.candidates
    }
    assert {words: "text(notes)" in names for words, names in seen.items()} == {
        False: False,
        None: True,
    }
