"""A value that is far from all others."""

import numpy as np
import pandas as pd
import pytest
from tests.studies import houses, run_on

from foldwise.audit.wild import wild_rows
from foldwise.running.announce import findings

MODELS = {"ols": {"degree": 1}, "tree": {}}


@pytest.mark.parametrize(("column", "value"), [("y", 12345), ("b", 830), ("a", -999_999)])
@pytest.mark.parametrize("rows", ["train", "test"])
def test_a_typo_is_a_question_with_its_row_and_its_share_of_the_error(column, value, rows):
    frame = houses()
    row = getattr(run_on(frame).split, rows).index[3]
    frame.loc[row, column] = value
    run = run_on(frame, cv={"folds": 4}, models=MODELS)
    [message] = run.tables["audit"].query("kind == 'wild' and question")["message"]
    assert message.startswith(f"'{column}' is {value} in row {row} (counted from 0)")
    share = run.summary["wild"][column]["cv" if rows == "train" else "test"]
    winner, split = run.record(run.summary["winner"]), run.split
    errors = (
        winner.out_of_fold[0] - split.train_target
        if rows == "train"
        else winner.on_test - split.test_target
    )
    assert share == pytest.approx(errors[3] ** 2 / np.sum(errors**2))
    assert f"With {winner.name}, it holds" in " ".join(findings(run.workspace.folder))


@pytest.mark.parametrize(("metric", "own"), [("rmse", 9980 / 160**0.5), ("mae", 9980 / 160)])
def test_a_wild_target_stays_in_the_expected_error_and_counts_once(metric, own):
    frame = houses()
    frame.loc[run_on(frame).split.train.index[3], "y"] = 10_000
    summary = run_on(frame, models=["tree"], metric=metric).summary
    assert 0.99 * own < summary["expected_score"] < 1.1 * own


def test_a_typo_among_few_values_is_found_and_a_rare_count_is_not():
    assert list(wild_rows(pd.Series([1, 2, 3, 4, 5] * 10 + [444]))) == [50]
    assert wild_rows(pd.Series([0, 0, 0, 1, 2] * 10 + [9])).empty


def test_ordinary_tails_are_not_wild():
    random = np.random.RandomState(0)
    draws = [random.normal, random.exponential, random.uniform]
    columns = [draw(size=rows) for draw in draws for rows in (40, 100, 2000) for _ in range(100)]
    columns.append(np.append(np.zeros(99), 1))
    assert np.mean([len(wild_rows(pd.Series(one))) > 0 for one in columns]) < 0.005


def test_up_to_three_at_each_end_are_found():
    values = pd.Series([*np.linspace(0, 1, 50), 40, 41, 5000, -9, np.nan])
    assert list(wild_rows(values)) == [50, 51, 52, 53]
