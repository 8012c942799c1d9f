import numpy as np
import pandas as pd
import pytest
from tests.studies import run_on

from foldwise.errors import InputError
from foldwise.splitting.near_copies import find_near_copies
from foldwise.splitting.places import points_of, sites_of


def noise(random, rows, columns):
    frame = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    return frame.assign(y=random.normal(size=rows))


def with_copies(frame, originals, jitter, columns, random):
    copies = frame.take(originals).copy()
    copies[columns] += jitter * random.normal(size=(len(copies), len(columns)))
    order = random.permutation(len(frame) + len(copies))
    origin = np.concatenate([np.arange(len(frame)), originals])[order]
    return pd.concat([frame, copies]).take(order).reset_index(drop=True), origin


@pytest.mark.parametrize(
    ("rows", "columns", "times", "share", "jitter", "jittered"),
    [
        (100, 4, 2, 1, 0.001, "x0"),
        (100, 4, 2, 1, 0.03, ".*"),
        (150, 2, 1, 1, 0.001, ".*"),
        (200, 4, 1, 1, 0.01, "y"),
        (30, 5, 20, 1, 0.01, ".*"),
        (500, 6, 1, 0.1, 0.01, ".*"),
        (60, 300, 2, 1, 0.05, ".*"),
        (20_000, 8, 1, 0.5, 0.01, ".*"),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_near_copies_are_found(rows, columns, times, share, jitter, jittered, seed):
    random = np.random.RandomState(seed)
    frame = noise(random, rows, columns)
    names = list(frame.filter(regex=f"^{jittered}$"))
    frame["kind"] = random.choice(["a", "b", "c"], rows)
    originals = np.tile(np.arange(int(share * rows)), times)
    frame, origin = with_copies(frame, originals, jitter, names, random)
    sets = pd.Series(find_near_copies(frame, "y", 1).sets)
    assert (sets.groupby(origin).nunique() == 1).mean() > 0.98
    assert sets.nunique() > 0.9 * rows


def plain_tables(random, rows):
    x, grid = random.uniform(size=rows), random.randint(5, size=(rows, 2))
    doses = 10.0 ** random.randint(-3, 3, rows)
    small = 0.01 * random.normal(size=rows)
    yield from (noise(random, rows, columns) for columns in (1, 2, 5))
    yield pd.DataFrame({"x": x, "y": x**3})
    yield pd.DataFrame({"x": x, "u": np.sin(6 * x), "v": x**2, "y": np.exp(x)})
    yield pd.DataFrame({"t": np.arange(rows), "u": np.arange(rows) ** 0.5, "y": small.cumsum()})
    yield pd.DataFrame({"a": grid[:, 0], "b": grid[:, 1], "y": grid @ [10, 1] + small})
    yield pd.DataFrame({"a": grid[:, 0], "b": grid.sum(axis=1), "y": grid @ [10, 1] + small})
    yield pd.DataFrame({"dose": doses, "a": grid[:, 0], "y": np.log(doses) + small})
    yield pd.DataFrame(random.poisson(1, (rows, 4)), columns=[*"abcy"])
    yield np.exp(3 * noise(random, rows, 2))
    yield noise(random, rows, 3).round(1)


@pytest.mark.parametrize("rows", [40, 150, 600, 5000])
def test_plain_discrete_or_dense_rows_are_no_near_copies(rows):
    for seed in range(5 if rows < 1000 else 1):
        for at, frame in enumerate(plain_tables(np.random.RandomState(seed), rows)):
            assert find_near_copies(frame.drop_duplicates(), "y", 1).sets is None, (seed, at)


def test_noise_does_not_beat_the_mean_through_near_copies():
    random = np.random.RandomState(0)
    frame, _ = with_copies(noise(random, 100, 4), np.arange(200) % 100, 0.001, ["x0"], random)
    models = {"forest": {"n_estimators": 20}}
    assert not run_on(frame, models=models).summary["beats_mean"]
    assert run_on(frame, models=models, split={"duplicates": "independent"}).summary["beats_mean"]


def test_a_few_similar_pairs_are_only_a_note():
    random = np.random.RandomState(0)
    frame, _ = with_copies(noise(random, 400, 4), np.arange(3), 0.001, ["x0"], random)
    split = run_on(frame).split
    assert [(one.kind, one.rows) for one in split.findings] == [("duplicates", 3)]
    assert split.folds.units.max() + 1 == len(split.train)


def sites(random, count, each, spread=0.005):
    site = np.repeat(np.arange(count), each)
    places = random.uniform(45, 50, (count, 2))[site] + random.normal(0, spread, (len(site), 2))
    frame = pd.DataFrame(places, columns=["lat", "lon"]).assign(clay=random.rand(len(site)))
    return frame.assign(y=random.normal(30, 5, count)[site] + random.normal(size=len(site))), site


@pytest.mark.parametrize(
    ("count", "each", "spread"),
    [(25, 20, 0.005), (8, 2000, 0.02), (200, 2, 0.001), (40, 10, 0), (3000, 5, 0.0003)],
)
@pytest.mark.parametrize("seed", range(3))
def test_sites_are_found(count, each, spread, seed):
    frame, site = sites(np.random.RandomState(seed), count, each, spread)
    found = pd.Series(sites_of(points_of(frame[["lat", "lon"]])))
    assert (found.groupby(site).nunique() == 1).mean() > 0.95
    assert found.nunique() >= 0.75 * count


@pytest.mark.parametrize("rows", [30, 300, 5000])
def test_scattered_places_are_no_sites_and_are_split_by_area(rows):
    frame, _ = sites(np.random.RandomState(0), rows, 1)
    assert sites_of(points_of(frame[["lat", "lon"]])) is None
    split = run_on(frame, split={"near": ["LAT", "lon"]}).split
    spreads = split.train["lat"].groupby(split.folds.units).std()
    assert spreads.median() < 0.4 * frame["lat"].std()


def test_sites_raise_a_question_and_near_scores_new_ones():
    frame, _ = sites(np.random.RandomState(0), 25, 20)
    frame.loc[:4, "lat"] = np.nan
    models = {"forest": {"n_estimators": 20}}
    shuffled = run_on(frame, models=models)
    assert shuffled.tables["audit"].query("question")["kind"].tolist() == ["near"]
    apart = run_on(frame, models=models, split={"near": ["lat", "lon"]})
    assert shuffled.summary["expected_rmse"] < 2 < 4 < apart.summary["expected_rmse"] < 9
    assert not apart.tables["audit"]["question"].any()


def test_repeated_trials_of_a_product_or_a_setting_are_no_near_copies():
    random = np.random.RandomState(0)
    which = random.randint(40, size=1000)
    y = random.normal(50, 15, 40)[which] + random.normal(size=1000)
    price = random.lognormal(3, 1, 40)[which] * random.normal(1, 0.02, 1000)
    products = pd.DataFrame({"product": which, "brand": which // 4}).astype(str).assign(price=price)
    settings = pd.DataFrame(random.normal(size=(40, 5))[which]).add_prefix("x")
    for features in (products, settings):
        assert find_near_copies(features.assign(y=y), "y", 1).sets is None


def test_one_large_site_or_very_few_are_sites_too():
    frame, site = sites(np.random.RandomState(0), 25, 20)
    crowded = pd.concat([frame, *[frame[site == 0]] * 30])
    assert sites_of(points_of(crowded[["lat", "lon"]])).max() >= 20
    frame, _ = sites(np.random.RandomState(0), 3, 100, 0.001)
    assert len(run_on(frame, split={"near": ["lat", "lon"]}).split.folds) == 2
    with pytest.raises(InputError, match="too few places"):
        run_on(frame.assign(lat=1.0), split={"near": "lat"})
