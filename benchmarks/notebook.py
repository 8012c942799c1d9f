"""The California study as a script: `python -m benchmarks.notebook sklearn|sklearnex CANDIDATES`.

It runs the same searches, final fits and learning curves as the workflow, on the same folds, and
prints each search's seconds. Lasso keeps scikit-learn's default tolerance, which favours it.
Intelex has no Lasso and no single tree, so those stay scikit-learn's.
"""

import json
import sys
import warnings
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Lasso
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import GridSearchCV, KFold, learning_curve, train_test_split
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from benchmarks.harness import mirror, timed

SCORING = "neg_root_mean_squared_error"
PROBE_ROWS = 2000


def forest(library: str) -> tuple[Any, int]:
    """The estimator, and the search's `n_jobs`. Intelex runs fastest on its own threads."""
    own, outer = (-1, 1) if library == "sklearnex" else (1, -1)
    kind = import_module(f"{library}.ensemble").RandomForestRegressor
    return kind(random_state=1, n_jobs=own), outer


def grid_search(
    estimator: Any, candidates: list[dict[str, Any]], folds: int, jobs: int
) -> GridSearchCV:
    prefixes = {"degree": "expand__", "alpha": "model__"}
    grid = [{prefixes.get(k, "") + k: [v] for k, v in params.items()} for params in candidates]
    return GridSearchCV(estimator, grid, scoring=SCORING, cv=KFold(folds), n_jobs=jobs, refit=False)


def _polynomial(estimator: Any) -> Pipeline:
    expand = PolynomialFeatures(include_bias=False)
    return Pipeline([("expand", expand), ("scale", StandardScaler()), ("model", estimator)])


def _on_a_probe(estimator: Any, x: np.ndarray, y: np.ndarray) -> float:
    """The workflow scores a forest's training error on this many rows, so the script does too."""
    return -root_mean_squared_error(y[:PROBE_ROWS], estimator.predict(x[:PROBE_ROWS]))


def main(library: str, candidates: dict[str, list[dict[str, Any]]]) -> None:
    warnings.simplefilter("ignore")
    table = pd.read_csv(mirror() / "california_housing.csv")
    table["bedroom_ratio"] = table["AveBedrms"] / table["AveRooms"]
    features = table.drop(columns=["Latitude", "Longitude", "MedHouseVal"]).to_numpy()
    target = table["MedHouseVal"].to_numpy()
    x, x_test, y, y_test = train_test_split(features, target, test_size=0.2, random_state=1)
    linear = import_module(f"{library}.linear_model")
    models = {
        "mean": (DummyRegressor(), -1),  # also starts the workers, so no later search pays for it
        "ols": (_polynomial(linear.LinearRegression()), -1),
        "lasso": (_polynomial(Lasso()), -1),
        "tree": (DecisionTreeRegressor(random_state=1), -1),
        "forest": forest(library),
    }
    seconds = {}
    for name, (estimator, jobs) in models.items():
        search = grid_search(estimator, candidates[name], 10, jobs)
        seconds[name] = timed(partial(search.fit, x, y))
        estimator.set_params(**search.best_params_)
        scoring = _on_a_probe if name == "forest" else SCORING
        learning_curve(estimator, x, y, cv=KFold(10), scoring=scoring, n_jobs=jobs)
        if name == "forest":
            estimator.set_params(n_jobs=-1)
        root_mean_squared_error(y_test, estimator.fit(x, y).predict(x_test))
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(sys.argv[1], json.loads(sys.argv[2]))
