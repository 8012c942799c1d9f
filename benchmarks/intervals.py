"""90% intervals on the public tables, beside an earlier checkout's and MAPIE's.

`python -m benchmarks.intervals CHECKOUT [FOLDER]`. CHECKOUT is another work tree in which
`make setup` has run. FOLDER keeps the studies for the next run. MAPIE's intervals are its
conformalized quantile regression with LightGBM, which holds out a quarter of the training rows.
"""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from mapie.regression import ConformalizedQuantileRegressor
from scipy.stats import gmean
from sklearn.model_selection import train_test_split

from benchmarks.harness import ROOT, print_table
from benchmarks.public import fit_all, predicted, studies
from foldwise.evaluation.band_choice import interval_scores
from foldwise.features.encoder import Encoder, Encoding
from foldwise.features.planning import plan_recipe
from foldwise.reading.conversion import conform
from foldwise.splitting.split import Split
from foldwise.store.study import StoredStudy

LEVEL = 0.9
ENOUGH_FOR_FIFTHS = 2000


def by_mapie(study: Path, split: Split, test: pd.DataFrame) -> np.ndarray:
    recipe = plan_recipe(StoredStudy(study).study.features, split)
    x, x_held, y, y_held = train_test_split(
        recipe.matrix(split.train), split.train_target, random_state=1
    )
    encoder = Encoder(recipe.slots, Encoding(2, 32, calendar_as_numbers=True))
    quantiles = LGBMRegressor(objective="quantile", alpha=0.5, verbose=-1)  # MAPIE sets alpha
    model = ConformalizedQuantileRegressor(quantiles, LEVEL)
    model.fit(encoder.fit_transform(x, y), y).conformalize(encoder.transform(x_held), y_held)
    return model.predict_interval(encoder.transform(recipe.matrix(test)))[1][..., 0].T


def measure(earlier: Path, home: Path) -> Iterator[list[Any]]:
    fit_all(earlier, home / "earlier", studies())
    fit_all(ROOT, home / "now", studies())
    ratios = []
    for name, (_, test_file) in studies().items():
        now, before = (home / part / "results" / name for part in ("now", "earlier"))
        split = Split.load(now)
        test = conform(pd.read_csv(test_file), split.schema) if test_file else split.test
        test.to_parquet(rows := home / "rows.parquet", index=False)
        actual = test[split.roles.target].to_numpy(float)
        ours, theirs = predicted(ROOT, now, rows), predicted(earlier, before, rows)
        ends = [one[["lower", "upper"]].to_numpy().T for one in (ours, theirs)]
        score, reference = (interval_scores(one, actual, LEVEL).mean() for one in ends)
        mapie = np.nan
        if len(split.train) >= 100:  # with fewer, it refuses the level
            mapie = interval_scores(np.sort(by_mapie(now, split, test), 0), actual, LEVEL).mean()
        ratios.append([score / reference, mapie / reference])
        held = (ours["lower"] <= actual) & (actual <= ours["upper"])
        ranks = ours["prediction"].rank(method="first", pct=True)
        fifths = held.groupby(np.ceil(5 * ranks)).mean()
        many = len(test) >= ENOUGH_FOR_FIFTHS
        yield [
            name,
            f"{len(test):,}",
            StoredStudy(now).summary["prediction_interval"]["kind"],
            f"{held.mean():.0%}",
            f"{fifths.min():.0%} to {fifths.max():.0%}" if many else "",
            f"{held[ranks > 0.95].mean():.0%}" if len(test) >= 1000 else "",
            *(f"{ratio:.2f}".replace("nan", "") for ratio in ratios[-1]),
        ]
    means = gmean(ratios, nan_policy="omit")
    yield ["geometric mean", *[""] * 5, *(f"{mean:.3f}" for mean in means)]


if __name__ == "__main__":
    logging.disable(logging.INFO)  # MAPIE says whenever two quantiles cross
    header = ["table", "test rows", "width follows", "coverage", "by fifth", "top twentieth"]
    with TemporaryDirectory() as scratch:
        found = measure(Path(sys.argv[1]).resolve(), Path((*sys.argv, scratch)[2]).absolute())
        print_table([*header, "score / earlier", "MAPIE / earlier"], found)
