import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold, train_test_split
from tests.studies import houses, run_on

from foldwise.config.splitting import CrossValidation, SplitSettings
from foldwise.errors import InputError
from foldwise.splitting.copies import copy_sets
from foldwise.splitting.dealing import assign_folds, hold_out
from foldwise.splitting.split import Split


def split_of(frame, **settings):
    return run_on(frame, **settings).split


def finding(split, kind):
    return next(found for found in split.findings if found.kind == kind)


@given(rows=st.integers(30, 300), share=st.floats(0.01, 0.6), seed=st.integers(0, 99))
def test_the_plain_split_is_scikit_learns(rows, share, seed):
    settings = SplitSettings(test_size=share, seed=seed)
    train, test = hold_out(np.arange(rows), settings, CrossValidation())
    expected = train_test_split(np.arange(rows), test_size=share, random_state=seed)
    assert [train.tolist(), test.tolist()] == [part.tolist() for part in expected]
    folds = assign_folds(train, settings, CrossValidation(folds=7))
    for fold, (trained, validated) in enumerate(KFold(7).split(train)):
        assert folds.train(fold).tolist() == trained.tolist()
        assert folds.validation(fold).tolist() == validated.tolist()


UNITS = st.lists(st.integers(2, 30), min_size=8, max_size=40).map(
    lambda sizes: np.random.RandomState(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
)


@given(units=UNITS)
def test_a_group_is_never_on_both_sides(units):
    settings = SplitSettings(group="g", test_size=0.1)
    train, test = hold_out(units, settings, CrossValidation())
    assert len(test)
    assert not set(units[train]) & set(units[test])
    units = units[train]
    folds = assign_folds(units, settings, CrossValidation(folds=3, repeats=2))
    assert pd.Series(folds.blocks).groupby(units).nunique().max() == 1
    for fold in range(6):
        trained, validated = folds.train(fold), folds.validation(fold)
        assert len(validated)
        assert not set(units[trained]) & set(units[validated])
        part = folds.share_of(trained, 0.3)
        assert not set(units[part]) & set(units[np.setdiff1d(trained, part)])


@given(times=UNITS)
def test_time_only_runs_forward(times):
    settings = SplitSettings(time="t", test_size=0.1)
    train, test = hold_out(times, settings, CrossValidation())
    assert times[train].max() < times[test].min()
    times = times[train]
    folds = assign_folds(times, settings, CrossValidation(folds=3))
    for fold in range(3):
        trained = folds.train(fold)
        assert times[trained].max() < times[folds.validation(fold)].min()
        latest = folds.share_of(trained, 0.3)
        assert times[np.setdiff1d(trained, latest)].max(initial=-1) < times[latest].min()


@given(st.lists(st.tuples(st.sampled_from([0.0, 1.5, None]), st.sampled_from("ab")), min_size=1))
def test_copies_point_to_the_first_alike_row(rows):
    assert copy_sets(pd.DataFrame(rows)).tolist() == [rows.index(row) for row in rows]


def test_copies_stay_together_even_under_another_id():
    frame = pd.concat([houses(100)] * 2, ignore_index=True).assign(id=range(200))
    split = split_of(frame)
    assert finding(split, "duplicates").rows == 100
    assert not set(split.train["y"]) & set(split.test["y"])
    assert (
        pd.Series(split.folds.labels[0]).groupby(split.train["y"].to_numpy()).nunique().max() == 1
    )
    apart = split_of(frame, split={"duplicates": "independent"})
    assert set(apart.train["y"]) & set(apart.test["y"])


def test_copies_by_chance_are_independent():
    frame = pd.DataFrame(np.random.RandomState(0).randint(4, size=(300, 3)), columns=[*"aby"])
    split = split_of(frame)
    assert "independent" in finding(split, "duplicates").message
    assert (
        split.test.index.tolist() == train_test_split(range(300), test_size=0.2, random_state=1)[1]
    )


def test_rows_set_aside_keep_their_place_in_the_source():
    frame = houses(60).assign(y=lambda table: table["y"].mask(table.index < 5))
    split = split_of(frame, where="kind != 'Loft'")
    kept = frame[frame["y"].notna() & (frame["kind"] != "loft")]
    pd.testing.assert_frame_equal(
        pd.concat([split.train, split.test]).sort_index(), kept.rename_axis("_row")
    )
    assert finding(split, "where").rows + finding(split, "missing_target").rows == 60 - len(kept)


def test_groups_and_time_together():
    frame = houses().assign(batch=np.arange(200) // 10, day=np.arange(200) // 2)
    split = split_of(frame, split={"group": "batch", "time": "day"}, cv={"folds": 3})
    assert split.train["batch"].max() < split.test["batch"].min()
    with pytest.raises(InputError, match="overlap"):
        split_of(frame.assign(batch=np.arange(200) % 10), split={"group": "batch", "time": "day"})


def test_large_tables_have_five_folds():
    assert [len(split_of(houses(rows)).folds) for rows in (12_498, 12_500)] == [10, 5]


def test_a_split_is_read_back_as_it_was(tmp_path):
    split = split_of(houses().assign(day=pd.Timestamp("2020-01-01")), cv={"repeats": 12})
    split.save(tmp_path)
    loaded = Split.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.train, split.train, check_names=False)
    assert np.array_equal(loaded.folds.labels, split.folds.labels)
    assert (loaded.schema, loaded.roles) == (split.schema, split.roles)
    stored = pd.read_parquet(tmp_path / "data" / "train.parquet")
    assert list(stored) == [*split.train, "_row", "_fold"]


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (houses(), {"target": "yy"}, "Did you mean 'y'"),
        (houses(), {"target": "kind"}, "holds text"),
        (houses().assign(y=3), {}, "constant"),
        (houses().assign(y=np.nan), {}, "no row is left"),
        (houses(9), {"cv": {"folds": 10}}, "too few rows for 10 folds"),
        (houses(3), {"cv": {"folds": "loo"}}, "too few rows"),
        (houses(), {"split": {"group": "kind"}, "cv": {"folds": 3}}, "too few groups"),
        (houses(), {"split": {"time": "kind"}}, "holds text"),
        (houses(), {"where": "a > 100"}, "no row is left"),
        (houses(), {"where": "kind > 1"}, "cannot compare 'kind'"),
    ],
)
def test_what_cannot_be_split_is_refused(frame, settings, message):
    with pytest.raises(InputError, match=message):
        split_of(frame, **settings)


@pytest.mark.parametrize("seed", range(8))
def test_one_large_group_does_not_take_over_the_test_set(seed):
    frame = houses().assign(g=np.maximum(np.arange(200) // 5, 29))
    split = split_of(frame, split={"group": "g", "seed": seed}, cv={"folds": 3})
    assert len(split.test) == 40


def test_a_test_set_far_from_its_size_is_reported():
    frame = houses().assign(t=np.minimum(np.arange(200), 50))
    assert "75% of the rows" in finding(split_of(frame, split={"time": "t"}), "split").message


def test_no_fold_trains_on_one_row():
    with pytest.raises(InputError, match="a single row"):
        split_of(houses(20).assign(t=range(20)), split={"time": "t"}, cv={"folds": 15})


def test_a_small_table_gets_fewer_folds():
    split = split_of(houses(9))
    assert len(split.folds) == 7
    assert "7 folds, not 10" in finding(split, "split").message


@given(st.lists(st.sampled_from([1, 1, 1, 2, 3, 240]), min_size=2, max_size=70), st.booleans())
def test_uneven_units_give_a_split_that_runs_if_there_is_one(sizes, in_time):
    settings = SplitSettings(time="t") if in_time else SplitSettings(group="g")
    rest = sizes[:-1] if in_time else sorted(sizes)[1:]
    possible = sum(rest) >= 4 and sum(rest[: -2 if in_time else -1]) >= 2
    units = np.repeat(np.arange(len(sizes)), sizes)
    train, test = hold_out(units, settings, CrossValidation())
    try:
        folds = assign_folds(units[train], settings, CrossValidation())
    except InputError:
        assert not possible
    else:
        assert len(test)
        assert all(
            len(folds.train(at)) > 1 and len(folds.validation(at)) for at in range(len(folds))
        )
