import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from foldwise.families.forest.grown import GrownForest
from foldwise.families.forest.kernel import covers, sweep, sweeping
from foldwise.families.forest.kernel.arrays import prepare_batch

TREE = {"n_estimators": 1, "bootstrap": False}
seeds = st.integers(0, 2**32 - 1)


def mixed_table(rows, seed=0):
    """Continuous, repeated, two-valued, constant and vanishingly small columns."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 11))
    x[:, 2] = x[:, 2].round()
    x[:, 3] = x[:, 3].round(1)
    x[:, 4:7] = x[:, 4:7] > [0, 1, -1]
    x[:, 7] = 3
    x[:, 8] *= 1e-9
    y = np.sin(2 * x[:, 0]) + x[:, 2] * x[:, 4] + x[:, 5] - x[:, 6] + 1e9 * x[:, 8]
    return x.astype(np.float32), y + random.normal(0, 0.3, rows)


def plain_tree(params, x, y, query):
    return DecisionTreeRegressor(random_state=0, **params).fit(x, y).predict(query)


@st.composite
def candidates(draw):
    return {
        "n_estimators": draw(st.integers(1, 12)),
        "max_features": draw(st.sampled_from([1, 2, "sqrt", 0.7, None])),
        "min_samples_leaf": draw(st.integers(1, 12)),
        "min_samples_split": draw(st.sampled_from([2, 7, 30])),
        "max_depth": draw(st.sampled_from([None, None, 2, 5])),
        "max_samples": draw(st.sampled_from([None, None, None, 0.5])),
    }


@given(seeds, st.integers(1, 400))
def test_trees_divide_the_training_rows_as_scikit_learn_does(seed, rows):
    x, y = mixed_table(rows, seed)
    settings = [
        *({"min_samples_leaf": leaf} for leaf in (1, 2, 3, 8, 25, 0.07, 1000)),
        *({"min_samples_split": split} for split in (5, 40, 0.2, 1.0)),
        *({"max_depth": depth} for depth in (1, 4)),
    ]
    found = sweep([TREE | params for params in settings], x, y, x, seed)
    expected = [plain_tree(params, x, y, x) for params in settings]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)


@pytest.mark.parametrize(("columns", "leaf"), [([0], 1), ([3], 1), (slice(None), 15)])
def test_new_rows_meet_the_same_thresholds(columns, leaf):
    x, y = mixed_table(3000)
    train, query = x[:2000, columns], x[2000:, columns]
    params = {"min_samples_leaf": leaf}
    found = sweep([TREE | params], train, y[:2000], query, 0)[0]
    np.testing.assert_allclose(found, plain_tree(params, train, y[:2000], query), atol=1e-12)


@pytest.mark.parametrize("features", [1, 4])
def test_a_tall_table_is_sorted_rightly(features):
    """Copies of one column give the same tree whether orders are kept or made at each node."""
    x, y = mixed_table(20_000)
    x = np.repeat(x[:, :1], 8, axis=1)
    found = sweep([TREE | {"max_features": features, "min_samples_leaf": 9}], x, y, x, 0)[0]
    expected = plain_tree({"min_samples_leaf": 9}, x[:, :1], y, x[:, :1])
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_a_row_on_the_threshold_goes_left():
    x, query = np.float32([[0], [1]]), np.float32([[0.5], [0.5000001]])
    assert sweep([TREE], x, np.array([3.0, 7.0]), query, 0).tolist() == [[3, 7]]


@pytest.mark.parametrize("rows", [2, 12, 300])
@pytest.mark.parametrize("gap", [3e-8, 1e-7, 3e-7])
def test_close_values_are_cut_only_where_scikit_learn_cuts(rows, gap):
    random = np.random.default_rng(rows)
    x, y = np.float32(random.normal(0, gap * rows / 3, (rows, 2))), random.normal(size=rows)
    np.testing.assert_allclose(sweep([TREE], x, y, x, 0)[0], plain_tree({}, x, y, x), atol=1e-12)


def test_the_draw_goes_on_past_constant_columns():
    x = np.zeros((200, 30), np.float32)
    x[:, 17] = np.arange(200)
    y = np.random.default_rng(0).normal(size=200)
    np.testing.assert_allclose(sweep([TREE | {"max_features": 1}], x, y, x, 0)[0], y, atol=1e-12)


@pytest.mark.parametrize("rows", [4, 100])
def test_constant_columns_count_towards_max_features(rows):
    """The useful column is among the first two of four, or follows both constant ones."""
    x = np.zeros((rows, 4), np.float32)
    x[:, 0], x[:, 1] = np.arange(rows) % 2, np.arange(rows) // 2 % 2
    stumps = {"n_estimators": 4000, "bootstrap": False, "max_features": 2, "max_depth": 1}
    found = sweep([stumps], x, 2.0 * x[:, 0] - 1, x[1:2], 0)
    assert found.item() == pytest.approx(1 / 2 + 1 / 12, abs=0.025)


def test_tied_columns_are_chosen_equally_often():
    x = np.float32([[0, 0], [1, 1], [2, 2], [3, 3]])
    forest = {"n_estimators": 2000, "bootstrap": False}
    found = sweep([forest], x, np.array([0.0, 0, 1, 1]), np.float32([[0, 3]]), 0)
    assert found.item() == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"max_features": 1},
        {"max_features": "sqrt", "min_samples_leaf": 8},
        {"max_features": 0.5, "max_samples": 0.3, "min_samples_leaf": 4},
        {"max_features": "log2", "bootstrap": False, "max_depth": 4},
    ],
)
def test_forests_differ_from_scikit_learn_no_more_than_seeds_do(params):
    x, y = mixed_table(600)
    params = params | {"n_estimators": 200}
    plain = RandomForestRegressor(random_state=0, **params).fit(x[:150], y[:150])
    by_tree = np.array([tree.predict(x) for tree in plain.estimators_])
    found = sweep([params | {"n_estimators": 3000}], x[:150], y[:150], x, 0)[0]
    expected_square = by_tree.var(axis=0).mean() * (1 / 200 + 1 / 3000)
    assert np.mean((found - by_tree.mean(axis=0)) ** 2) < 2.5 * expected_square


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-9), (0, 1e200), (0, -1e-200)])
def test_the_units_of_the_target_do_not_matter(offset, scale):
    x, y = mixed_table(500)
    y = (y + 1e9) - 1e9  # only the digits that survive the offset
    forests = [{"n_estimators": 5, "min_samples_leaf": leaf} for leaf in (1, 5)]
    found = sweep(forests, x[:400], y[:400] * scale + offset, x, 0)
    expected = sweep(forests, x[:400], y[:400], x, 0)
    np.testing.assert_allclose((found - offset) / scale, expected, atol=1e-6)


def test_an_outlier_costs_the_other_rows_no_precision():
    x, y = mixed_table(300)
    x[0, 0], y[0] = 100, 1e15
    found = sweep([TREE | {"max_depth": 5}], x, y, x[1:], 0)[0]
    np.testing.assert_allclose(found, plain_tree({"max_depth": 4}, x[1:], y[1:], x[1:]), atol=1e-12)


def test_a_distant_group_of_rows_is_cut_as_if_alone():
    x, y = mixed_table(3000)
    y = (y + 1e13) - 1e13
    x[:, 7] = np.arange(3000) < 1000
    found = sweep([TREE | {"max_depth": 4}], x, y + 1e13 * (x[:, 7] > 0), x[:1000], 0)[0]
    expected = plain_tree({"max_depth": 3}, x[:1000], y[:1000], x[:1000])
    np.testing.assert_allclose(found - 1e13, expected, atol=0.005)


def test_a_constant_target_is_predicted_exactly():
    x, _ = mixed_table(50)
    assert (sweep([{}], x, np.full(50, 0.1), x, 0) == 0.1).all()


def test_a_tree_as_deep_as_its_rows_are_many():
    x, y = np.eye(1200, dtype=np.float32), np.arange(1200.0)
    np.testing.assert_allclose(sweep([TREE], x, y, x, 0)[0], y, atol=1e-9)


@given(seeds, st.integers(2, 300), st.lists(candidates(), min_size=1, max_size=12))
def test_a_candidate_depends_on_no_other_candidate_query_or_thread(seed, rows, forests):
    x, y = mixed_table(rows + 40, seed)
    together = sweep(forests, x[:rows], y[:rows], x, seed, threads=3)
    alone = [sweep([params], x[:rows], y[:rows], x[-7:], seed)[0] for params in forests]
    np.testing.assert_array_equal(together[:, -7:], alone)


def test_more_candidates_than_grow_together():
    x, y = mixed_table(400)
    forests = [{"n_estimators": 2, "min_samples_leaf": leaf} for leaf in range(130, 0, -1)]
    alone = [sweep([params], x, y, x, 0)[0] for params in forests]
    np.testing.assert_array_equal(sweep(forests, x, y, x, 0), alone)


@given(seeds, candidates(), st.booleans(), st.booleans(), st.integers(0, 63))
def test_every_way_to_search_a_node_finds_the_same_cut(seed, params, keeps, tallies, small):
    def forced(table, *arguments):
        batch = prepare_batch(table, *arguments)
        return batch._replace(
            kept_orders=keeps * table.sorted_columns, tallies=tallies, small=small
        )

    x, y = mixed_table(300, seed)
    y = y.round()  # many tied gains
    expected = sweep([params], x[:200], y[:200], x, seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweeping, "prepare_batch", forced)
        np.testing.assert_array_equal(sweep([params], x[:200], y[:200], x, seed), expected)


def test_random_state_replaces_the_seed():
    x, y = mixed_table(60)
    seeded, unseeded = sweep([{"random_state": 5}, {}], x, y, x, 1)
    np.testing.assert_array_equal(seeded, sweep([{}], x, y, x, 5)[0])
    assert not np.array_equal(seeded, unseeded)


def test_a_count_and_a_fraction_of_the_columns_are_told_apart():
    x, y = mixed_table(60)
    one, whole, beyond, default = sweep(
        [{"max_features": 1}, {"max_features": 1.0}, {"max_features": 99}, {}], x, y, x, 0
    )
    assert (whole == default).all() and (beyond == default).all() and (one != default).any()


def test_any_memory_layout_and_empty_requests():
    x, y = mixed_table(60)
    frozen = np.asfortranarray(x)
    frozen.flags.writeable = False
    np.testing.assert_array_equal(sweep([{}], frozen, y, frozen, 0), sweep([{}], x, y, x, 0))
    assert sweep([{}], x, y, x[:0], 0).shape == (1, 0)
    assert sweep([], x, y, x, 0).shape == (0, 60)


@pytest.mark.parametrize(
    ("params", "covered"),
    [
        ({}, True),
        ({"max_features": "sqrt", "min_samples_leaf": 0.1, "max_depth": None}, True),
        ({"n_estimators": np.int64(3), "criterion": "squared_error", "max_samples": 0.5}, True),
        ({"criterion": "absolute_error"}, False),
        ({"max_leaf_nodes": 8}, False),
        ({"ccp_alpha": 0.1}, False),
        ({"monotonic_cst": [1, 0]}, False),
        ({"bootstrap": False, "max_samples": 10}, False),
        ({"max_features": 0}, False),
        ({"max_features": [1]}, False),
        ({"min_samples_leaf": 2.0}, False),
        ({"min_samples_split": 1}, False),
        ({"n_estimators": "many"}, False),
    ],
)
def test_covers(params, covered):
    assert covers(params) is covered


def test_data_that_is_not_finite_is_refused():
    x, y = mixed_table(60)
    x[5, 0] = np.nan
    with pytest.raises(ValueError, match="finite"):
        sweep([{}], x, y, x, 0)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"max_features": 2, "min_samples_leaf": 5, "max_samples": 0.5},
        {"bootstrap": False, "max_depth": 3},
    ],
)
def test_the_saved_forest_is_the_one_that_the_search_scored(params, weighted):
    random = np.random.RandomState(0)
    x = np.column_stack([random.normal(size=(700, 3)), random.rand(700) < 0.2]).astype(np.float32)
    y, weights = 1e3 + 3 * x[:, 0] + random.normal(size=700), random.lognormal(size=500)
    params, weights = (
        params | {"n_estimators": 12, "random_state": 3},
        weights if weighted else None,
    )
    forest = GrownForest(**params, n_jobs=2).fit(x[:500], y[:500], weights)
    searched = sweep([params], x[:500], y[:500], x, 0, weights=weights)[0]
    np.testing.assert_allclose(pickle.loads(pickle.dumps(forest)).predict(x), searched, rtol=1e-13)
    plain = RandomForestRegressor(**params).fit(x[:500], y[:500], weights)
    np.testing.assert_allclose(forest.feature_importances_, plain.feature_importances_, atol=0.06)
