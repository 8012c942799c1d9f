"""What the winner relies on, and where it is most wrong."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.config.settings import Study
from foldwise.evaluation.reasons import Predict, reasons_for
from foldwise.evaluation.showing import (
    PLOTTED_ROWS,
    brief_labels,
    shown_rows,
    strongest,
    value_and_label,
)
from foldwise.features.planning import plan_recipe
from foldwise.features.slots import GAP_LABEL
from foldwise.fitting.record import Record
from foldwise.fitting.scores import Scoring
from foldwise.splitting.split import Split
from foldwise.splitting.weights import mean_of
from foldwise.store.tables import as_table

RESIDUAL_ROWS = 5000
WORST_ROWS, REASONED_COLUMNS = 10, 12
MIN_TEST_ROWS = 20
MAX_SHUFFLED_COLUMNS = 100
SHUFFLED_PREDICTIONS = 16_000
SHUFFLED_CELLS = 10**7
DEPENDENCE_COLUMNS, DEPENDENCE_VALUES, DEPENDENCE_ROWS = 4, 15, 100


def explain(winner: Record, split: Split, metric: str, predict: Predict) -> dict[str, pd.DataFrame]:
    importance = _importance(winner.sources, split, metric, predict)
    ranked = importance["column"].tolist()
    prose = [one for one in split.roles.texts if split.train[one].nunique() > len(split.train) / 2]
    leading = [name for name in ranked if name not in prose][:DEPENDENCE_COLUMNS]
    errors = _residuals(winner, split)
    losses = Scoring.of(metric, split).losses(winner.out_of_fold[0] - split.train_target)
    worst = errors.loc[
        pd.Series(losses, split.train.index)[errors.index].nlargest(WORST_ROWS).index
    ]
    values = _spelled_out(split.train.loc[worst.index, leading])
    roles, shown = split.roles, shown_rows(errors, RESIDUAL_ROWS).index
    shown = shown.difference(worst.index)[: RESIDUAL_ROWS - len(worst)].union(worst.index)
    naming = roles.identifiers[:1] or [*filter(None, [roles.group, roles.series, roles.time])]
    names = _spelled_out(split.train.loc[worst.index, naming])
    return {
        "residuals": as_table("residuals", errors.loc[shown]),
        "worst_rows": as_table("worst_rows", worst.assign(values=values, identifier=names)),
        "reasons": _reasons(split.train.loc[worst.index, winner.sources], ranked, split, predict),
        "importance": importance,
        "partial_dependence": _dependence(split, winner.sources, leading, predict),
    }


def rows_explained(winner: Record, split: Split) -> dict[str, Any]:
    """What importance and partial dependence are measured on, for the report to say."""
    rows, sources = _shuffled_set(split), len(winner.sources)
    return {
        "importance_set": "test" if rows is split.test else "training",
        "importance_rows": min(len(rows), _predictions_per_column(max(sources, 1))),
        "source_columns": sources,
        "dependence_rows": min(len(split.train), DEPENDENCE_ROWS),
    }


def _shuffled_set(split: Split) -> pd.DataFrame:
    return split.test if len(split.test) >= MIN_TEST_ROWS else split.train


def _predictions_per_column(sources: int) -> int:
    in_all = min(SHUFFLED_PREDICTIONS, SHUFFLED_CELLS // sources)
    return max(in_all // min(sources, MAX_SHUFFLED_COLUMNS), 50)


def _residuals(winner: Record, split: Split) -> pd.DataFrame:
    actual, predicted = split.train_target, winner.out_of_fold[0]
    table = {"row": split.train.index, "actual": actual, "predicted": predicted}
    residuals = pd.DataFrame(table | {"residual": actual - predicted}, index=split.train.index)
    return residuals.dropna().sort_index()


def _spelled_out(rows: pd.DataFrame) -> list[str]:
    cells = [f"{name} = " + brief_labels(values).fillna(GAP_LABEL) for name, values in rows.items()]
    return ["; ".join(row) for row in zip(*cells, strict=True)] or [""] * len(rows)


def _reasons(rows: pd.DataFrame, ranked: list[str], split: Split, predict: Predict) -> pd.DataFrame:
    """Each row's, the largest first. Of many columns, the less important share one."""
    pooled = rows.columns.difference(ranked[:REASONED_COLUMNS]).tolist()
    baseline, parts = reasons_for(rows, split, predict, pooled if len(pooled) > 1 else [])
    values = {name: brief_labels(rows[name]).fillna(GAP_LABEL) for name in parts if name in rows}
    table = [
        (
            row,
            name,
            values[name][row] if name in values else "",
            part,
            baseline,
            baseline + own.sum(),
        )
        for row, own in parts.iterrows()
        for name, part in own.sort_values(key=abs, ascending=False, kind="stable").items()
    ]
    return as_table("reasons", table)


def _importance(sources: list[str], split: Split, metric: str, predict: Predict) -> pd.DataFrame:
    """The rise in the score when a column's values are shuffled among the rows."""
    if not sources:
        return as_table("importance", None)
    columns = sources
    if len(sources) > MAX_SHUFFLED_COLUMNS:
        sample = shown_rows(split.train, PLOTTED_ROWS)
        columns = list(strongest(sample[sources], sample[split.roles.target], MAX_SHUFFLED_COLUMNS))
    each = _predictions_per_column(len(sources))
    rows = shown_rows(_shuffled_set(split), each)
    scoring, rows = Scoring.of(metric, split, rows), rows[sources]
    repeats = min(each // len(rows), 20)
    random = np.random.RandomState(0)
    own = np.tile(np.arange(len(rows)), repeats)
    shuffled = np.concatenate([random.permutation(len(rows)) for _ in range(repeats)])
    stacked = rows.take(np.tile(own, len(columns))).reset_index(drop=True)
    for turn, name in enumerate(columns):
        taken = np.concatenate([shuffled if at == turn else own for at in range(len(columns))])
        stacked[name] = rows[name].take(taken).array
    before = predict(rows) - scoring.target
    after = predict(stacked).reshape(len(columns), repeats, -1) - scoring.target
    table: dict[str, Any] = {"column": columns}
    for name, measure in reversed(scoring.measures.items()):  # the metric's own `se` stays
        losses, score = measure.losses(after).mean(axis=1), measure.score(before)
        scores = measure.of_sums(losses.sum(axis=1), measure.weights.sum())
        rises = losses - measure.losses(before)
        rises -= rises.mean(axis=1, keepdims=True) * measure.weights
        table[f"{name}_increase"] = scores - score
        table["se"] = rises.std(axis=1, ddof=1) / np.sqrt(len(rows)) / measure.slope(scores, score)
    ranked = as_table("importance", table)
    return ranked.sort_values("score_increase", ascending=False, kind="stable")


def _dependence(
    split: Split, sources: list[str], columns: list[str], predict: Predict
) -> pd.DataFrame:
    """The mean prediction when every row is given the same value of a column."""
    train, rows, parts = split.train, shown_rows(split.train, DEPENDENCE_ROWS), []
    weights, rows = split.weights_of(rows), rows[sources]
    for name in columns:
        if (grid := _typical_values(train[name].dropna())).empty:
            continue
        stacked = rows.take(np.tile(np.arange(len(rows)), len(grid))).reset_index(drop=True)
        stacked[name] = grid.repeat(len(rows)).array
        means = mean_of(predict(stacked).reshape(len(grid), -1), weights)
        parts.append(pd.DataFrame({"column": name} | value_and_label(grid) | {"prediction": means}))
    return as_table("partial_dependence", pd.concat(parts) if parts else None)


def _typical_values(values: pd.Series) -> pd.Series:
    if values.dtype.kind == "O":
        return pd.Series(values.value_counts().index[:DEPENDENCE_VALUES])
    if values.nunique() > DEPENDENCE_VALUES:
        values = values.quantile(np.linspace(0.02, 0.98, DEPENDENCE_VALUES), "nearest")
    return values.drop_duplicates().sort_values().reset_index(drop=True)


def points(study: Study, split: Split) -> pd.DataFrame:
    """The rows of each model that has one numeric feature, to draw its curves over."""
    parts = []
    for settings in study.features_in_use:
        recipe = plan_recipe(settings, split)
        if [feature.kind for feature in recipe.features] != ["number"]:
            continue
        for name, rows in (("train", split.train), ("test", split.test)):
            table = {"x": recipe.matrix(rows)[:, 0], "target": rows[split.roles.target]}
            known = pd.DataFrame({"feature": recipe.features[0].name, "set": name} | table).dropna()
            # The extremes always show, since they mark where extrapolation starts.
            ends = known["x"].nsmallest(1).index.union(known["x"].nlargest(1).index)
            parts.append(known.loc[shown_rows(known, PLOTTED_ROWS).index.union(ends)].sort_index())
    return as_table("points", pd.concat(parts).reset_index().drop_duplicates() if parts else None)
