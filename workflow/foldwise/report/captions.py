"""What each figure shows for this data, in a sentence. Each is named as its figure is."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from foldwise.report.results import Results, terms_in_words
from foldwise.report.wording import percent, setting, shortened
from foldwise.wording import counted, joined, number


def leaderboard(results: Results) -> str:
    if len(scores := results.fitted["cv_score"]) == 1:
        return f"The only CV {results.metric.label} is {results.score(scores.item())}."
    ends = (f"{results.score(scores[one])} for {one}" for one in (scores.idxmin(), scores.idxmax()))
    return f"The CV {results.metric.label} runs from {' to '.join(ends)}."


def _winners_folds(results: Results) -> pd.DataFrame:
    folds = results.of_model("fold_scores", winner := results.summary["winner"])
    return folds[folds["params"] == results.fitted.at[winner, "params"]]


def fold_scores(results: Results) -> str:
    scores = _winners_folds(results)["score"]
    span = " to ".join(map(results.score, (scores.min(), scores.max())))
    return f"Over {counted(len(scores), 'fold')}, {results.summary['winner']} scores from {span}."


def periods(results: Results) -> str:
    folds = _winners_folds(results)
    worst = folds.loc[folds["score"].idxmax()]
    return (
        f"{results.summary['winner']} scores {results.score(folds['score'].iloc[-1])} in the "
        f"latest fold, and at worst {results.score(worst['score'])}, in the one that starts at "
        f"{worst['from']}."
    )


def target(results: Results) -> str:
    bins, span = results.table("target_distribution"), results.design["target_range"]
    text = f"{results.target} runs from {' to '.join(map(results.units, span))}"
    if not (far := bins.loc[~bins["bulk"], "rows"].sum()):
        return f"{text}."
    return f"{text}. The first panel leaves out {counted(far, 'row')} far from the rest."


def relations(results: Results) -> str:
    first = results.table("relations").iloc[0]
    if first["strength"] <= 0:
        return "On these rows, no feature alone explains more of the variance than chance would."
    share = percent(first["strength"])
    return f"{first['column']} says most, and alone explains {share} of the variance."


def by_place(results: Results) -> str:
    rows = results.table("map")
    north, east = (rows[side] > rows[side].median() for side in ("latitude", "longitude"))
    names = np.char.add(np.where(north, "north-", "south-"), np.where(east, "east", "west"))
    means = rows["target"].groupby(names).mean()
    return (
        f"By quarter, the mean is highest in the {means.idxmax()} ({results.units(means.max())}) "
        f"and lowest in the {means.idxmin()} ({results.units(means.min())})."
    )


def fitted_curve(results: Results) -> str:
    model, curves = next(iter(results.curves.items()))
    x, curve = results.points_of(results.only_feature(model))[0]["x"], curves.query("best")
    first, last = map(results.units, np.interp([x.min(), x.max()], curve["x"], curve["prediction"]))
    return (
        f"{model} predicts about {first} where {results.only_feature(model)} is "
        f"{number(x.min(), 4)}, and {last} at {number(x.max(), 4)}."
    )


def course_of(results: Results, model: str) -> str:
    """The first, the middle and the last point of a learning curve."""
    curve = results.of_model("learning_curves", model)
    points = curve.iloc[[0, len(curve) // 2, -1]].drop_duplicates("train_rows", keep="last")
    return joined(
        f"{results.score(point.cv_score)} at {counted(point.train_rows, 'row')}"
        for point in points.itertuples()
    )


def learning_curves(results: Results) -> str:
    if not (best := results.best_in("learning_curves")):
        return ""
    return f"The validation error of {best[0]} is {course_of(results, best[0])}."


def complexity(results: Results) -> str:
    first = results.variations[0]
    rows = first.variants[first.variants["cv_score"].notna()]
    chosen, worst = rows["best"].to_numpy(bool).argmax(), rows["cv_score"].to_numpy().argmax()
    scores = (
        f"{results.score(row['cv_score'])} at {_value(row['value'])}"
        for _, row in rows.iloc[[chosen, worst]].iterrows()
    )
    return f"Along {first.parameter}, {first.model} scores {', against at worst '.join(scores)}."


def bias_variance(results: Results) -> str:
    first = results.decomposed[0]
    parts = results.parts_of(first).set_axis(first.variants["value"]).sort_values("total")
    close = parts.index[parts["total"] <= parts["total"].iloc[0] + 2 * parts["se"].iloc[0]]
    text = f"For {first.model}, the sum is lowest at {first.parameter} = {_value(parts.index[0])}"
    if len(close) < 2:
        return f"{text}."
    span = f"{_value(close.min())} to {_value(close.max())}"
    return f"{text}, but values from {span} are within its noise."


def _value(value: Any) -> str:
    return setting(float(value))


def lasso_path(results: Results) -> str:
    model, rows = next(results.by_model("lasso_path"))
    first = rows[rows["standardized"] != 0].sort_values("alpha", kind="stable")["term"].iloc[-1]
    terms, design = (results.of_model(table, model) for table in ("coefficients", "designs"))
    name = dict(zip(terms["term"], terms_in_words(terms), strict=True)).get(first, first)
    return (
        f"{name} is among the first to enter. At the chosen alpha of "
        f"{number(results.params_of(model)['alpha'])}, {model} keeps {design['kept'].item():,} of "
        f"{counted(design['terms'].item(), 'term')}."
    )


def residuals(results: Results) -> str:
    misses = results.table("residuals")["residual"]
    least, lower, upper, most = map(results.units, misses.quantile([0, 0.25, 0.75, 1]))
    return f"Half lie between {lower} and {upper}, and all between {least} and {most}."


def slices(results: Results) -> str:
    if results.is_exact(results.summary["cv_rmse"]):
        return "Every error is only that of rounding, so these differences mean nothing."
    rows = results.table("slices")
    worst, thinnest = rows.loc[rows["score"].idxmax()], rows.loc[rows["coverage"].idxmin()]
    here, there = (
        f"in the {counted(one['rows'], 'row')} where {one['column']} is {one['value']}"
        for one in (worst, thinnest)
    )
    return (
        f"The error is largest, {results.score(worst['score'])}, {here}. Coverage is lowest, "
        f"{percent(thinnest['coverage'])}, {there}."
    )


def importance(results: Results) -> str:
    rows = results.table("importance").query("score_increase > 0").head(3)
    if rows.empty:
        return "No column's shuffling raises the error."
    rises = (f"{row.column} ({results.score(row.score_increase)})" for row in rows.itertuples())
    return f"Shuffling raises the error most for {joined(rises)}."


def partial_dependence(results: Results) -> str:
    name, rows = next(iter(results.table("partial_dependence").groupby("column", sort=False)))
    ends = rows.loc[[rows["prediction"].idxmin(), rows["prediction"].idxmax()]].itertuples()
    spans = (
        f"{results.units(one.prediction)} at "
        f"{shortened(one.label, 60) if pd.notna(one.label) else setting(one.value, 6)}"
        for one in ends
    )
    return f"By {name}, the mean prediction runs from {' to '.join(spans)}."


def coefficients(results: Results) -> str:
    if not results.effects:
        return ""
    model, sizes, _ = results.effects
    largest = (f"{name} ({'+' * (size > 0)}{number(size)})" for name, size in sizes[:3].items())
    return f"In {model}, the largest {'is' if len(sizes) == 1 else 'are'} {joined(largest)}."


def tree(results: Results) -> str:
    nodes = next(results.by_model("tree_nodes"))[1].set_index("node")
    root, (left, right) = nodes.loc[1], map(results.units, nodes.loc[[2, 3], "value"])
    sides = f"{left} for {root['left']}; {right} for {root['right']}"
    return f"The first cut is on {root['column']}: {sides}."


CAPTIONS: dict[str, Callable[[Results], str]] = {"map": by_place} | {
    one.__name__: one
    for one in (
        *(leaderboard, fold_scores, periods, target, relations, fitted_curve, learning_curves),
        *(complexity, bias_variance, lasso_path, residuals, slices, importance),
        *(partial_dependence, coefficients, tree),
    )
}
