"""A study's results folder, as the figures and the page read it."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.config.metrics import METRICS, Metric
from foldwise.report.verdict import measure_of
from foldwise.report.wording import Units, in_words
from foldwise.store.files import read_json
from foldwise.store.migrations import upgraded_summary
from foldwise.store.tables import load_table

# From Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
FAMILY_COLOURS = {
    "ols": "#0072b2",
    "forest": "#009e73",
    "boosting": "#d55e00",
    "lasso": "#aa4499",
    "tree": "#e69f00",
    "ridge": "#56b4e9",
    "blend": "#332288",
    "elastic_net": "#882255",
    "custom": "#999933",
    "kernel": "#44aa99",
    "network": "#ee3377",
    "last": "#222222",
    "season": "#cc6677",
}
MEAN_COLOUR = "#777777"
ROUNDING = 1e-9
MOST_VARIATIONS = 12


def terms_in_words(terms: pd.DataFrame) -> list[str]:
    """A dagger marks one that rests on a row or two."""
    return [in_words(row.label) + " †" * (row.thin is True) for row in terms.itertuples()]


@dataclass(frozen=True)
class Variation:
    """A model's candidates that differ from its best one in one parameter alone."""

    model: str
    parameter: str
    variants: pd.DataFrame


@dataclass
class Results:
    """Files are read when they are first needed: the data is drawn before any model is fitted."""

    folder: Path
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            self._tables[name] = load_table(self.folder, name)
        return self._tables[name]

    def of_model(self, table: str, model: str) -> pd.DataFrame:
        return self.table(table)[self.table(table)["model"] == model]

    def by_model(self, table: str) -> Iterator[tuple[str, pd.DataFrame]]:
        """Best model first, as in every table."""
        return iter(self.table(table).groupby("model", sort=False))

    def best_in(self, table: str) -> tuple[str, pd.DataFrame] | None:
        return next(self.by_model(table), None)

    def figure_path(self, name: str) -> Path:
        return self.folder / "figures" / f"{name}.png"

    @cached_property
    def _split(self) -> dict[str, Any]:
        return read_json(self.folder / "data" / "split.json")

    @property
    def target(self) -> str:
        return str(self._split["roles"]["target"])

    @property
    def columns(self) -> list[str]:
        return [one["name"] for one in self._split["schema"]["fields"]]

    @cached_property
    def summary(self) -> dict[str, Any]:
        return upgraded_summary(read_json(self.folder / "summary.json"))

    @property
    def design(self) -> dict[str, Any]:
        return self.summary["design"]

    @property
    def settings(self) -> dict[str, Any]:
        return self.summary["provenance"]["settings"]

    @property
    def metric(self) -> Metric:
        return METRICS[self.summary["metric"]]

    @property
    def measure(self) -> str:
        """What to call a score."""
        return measure_of(self.summary)

    @property
    def spelled_out(self) -> str:
        return "weighted " * bool(self.design["weight"]) + self.metric.spelled_out

    def learned_target(self, model: str) -> str:
        """What a model's coefficients refer to."""
        transform = self.params_of(model).get("target_transform", self.settings["target_transform"])
        return {None: "{}", "log": "log({})", "log1p": "log(1 + {})"}[transform].format(self.target)

    @cached_property
    def fitted(self) -> pd.DataFrame:
        """The leaderboard by model, without those that failed."""
        board = self.table("leaderboard").set_index("model")
        return board[board["verdict"] != "failed"]

    def params_of(self, model: str) -> dict[str, Any]:
        return json.loads(self.fitted.at[model, "params"])

    def is_exact(self, error: float) -> bool:
        """Whether an error is only that of rounding."""
        return error <= ROUNDING * (
            self.design["target_sd"] + 1e-3 * abs(self.design["target_mean"])
        )

    @cached_property
    def units(self) -> Units:
        """The winner's error sets the precision, or else the target's spread."""
        error = self.summary["cv_rmse"]
        return Units((self.design["target_sd"] or 1.0) if self.is_exact(error) else error)

    @cached_property
    def score_units(self) -> Units:
        if self.summary["metric"] == "rmse":
            return self.units
        scores = [self.summary["cv_score"], self.summary["test_score"] or math.inf]
        exact = self.is_exact(self.summary["cv_rmse"])
        scale = (self.summary["floor_score"] if exact else min(scores)) or 1.0
        return Units(scale, as_percent=self.metric.unit == "share")

    def score(self, value: float | None, digits: int = 3) -> str:
        return self.score_units(value, digits)

    @cached_property
    def colours(self) -> dict[str, str]:
        """A model has its family's colour in every study, unless another model holds it."""
        models = self.summary["models"]
        colours = {name: FAMILY_COLOURS[name] for name in models if name in FAMILY_COLOURS}
        colours["mean"] = MEAN_COLOUR
        for name, model in models.items():
            if name not in colours and FAMILY_COLOURS.get(model["family"]) not in colours.values():
                colours[name] = FAMILY_COLOURS.get(model["family"], MEAN_COLOUR)
        taken = set(colours.values())
        spare = cycle(sorted(FAMILY_COLOURS.values(), key=lambda colour: colour in taken))
        return {name: colours.get(name) or next(spare) for name in models}

    @cached_property
    def variations(self) -> list[Variation]:
        found = self.table("complexity").groupby(["model", "parameter"], sort=False)
        return [Variation(model, parameter, variants) for (model, parameter), variants in found]

    @cached_property
    def decomposed(self) -> list[Variation]:
        """The longest variation of each model whose bias and variance were measured."""
        models = dict(self.by_model("bias_variance"))
        own = ([one for one in self.variations if one.model == model] for model in models)
        longest = [max(some, key=lambda one: len(one.variants)) for some in own if some]
        return longest[:MOST_VARIATIONS]

    def parts_of(self, variation: Variation) -> pd.DataFrame:
        parts = self.of_model("bias_variance", variation.model).set_index("params")
        parts = parts.reindex(variation.variants["params"]).drop(columns="model").astype(float)
        return parts.assign(total=parts[["bias2", "variance", "noise"]].sum(axis=1))

    @cached_property
    def effects(self) -> tuple[str, pd.Series, bool] | None:
        """Of the best linear model that has any: its name, the largest first, and if averaged."""
        for model, terms in self.by_model("coefficients"):
            if averaged := len(rows := self.of_model("effects", model)) > 0:
                contrasts = ": " + rows["level"] + " vs " + rows["reference"]
                sizes = rows["effect"].set_axis(rows["column"].map(in_words) + contrasts.fillna(""))
            else:
                sizes = terms["standardized"].astype(float).set_axis(terms_in_words(terms))
            sizes = sizes[sizes.abs() > ROUNDING * sizes.abs().max()]
            if len(sizes):
                return model, sizes.sort_values(key=abs, ascending=False, kind="stable"), averaged
        return None

    @cached_property
    def curves(self) -> dict[str, pd.DataFrame]:
        """By model, the fitted curves of those whose one feature has its points in a table."""
        drawn = set(self.table("points")["feature"])
        curves = self.by_model("fitted_curves")
        return {model: rows for model, rows in curves if self.only_feature(model) in drawn}

    def only_feature(self, model: str) -> str:
        return str(self.summary["models"][model]["features"][0])

    def points_of(self, feature: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The training rows and the test rows."""
        points = self.table("points")[self.table("points")["feature"] == feature]
        return points[points["set"] == "train"], points[points["set"] == "test"]
