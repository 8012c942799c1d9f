"""Inside the models that can be read: a curve, coefficients, the Lasso path and a tree."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from foldwise.report.figures.canvas import (
    INK,
    MUTED,
    RULE,
    SHADE,
    WIDTH,
    Look,
    dots,
    fit,
    grid,
    legend,
    place,
    rows_of,
    sheet,
)
from foldwise.report.figures.complexity import log_axis
from foldwise.report.limits import curve_limits, padded
from foldwise.report.results import FAMILY_COLOURS, ROUNDING, Results
from foldwise.report.wording import counted, number

MOST_CURVES, MOST_TERMS, NAMED_PATHS = 3, 15, 8
TEST_POINTS: Look = {"marker": "x", "mew": 0.9, "c": INK}
DASHES = ("-", "--", ":")


def fitted_curve(results: Results) -> Figure | None:
    """The best few models that share the best one's feature."""
    if not results.curves:
        return None
    feature = results.only_feature(next(iter(results.curves)))
    models = [model for model in results.curves if results.only_feature(model) == feature]
    figure, (panel,) = grid(1, height=3, legend=True)
    axes, (train, test) = panel.axes, results.points_of(feature)
    axes.plot(train["x"], train["target"], **dots(len(train), MUTED))
    axes.plot(test["x"], test["target"], **dots(len(train)) | TEST_POINTS)
    entries: dict[str, Look] = {"training": {"ls": "", "marker": "o", "mew": 0, "ms": 5}}
    entries |= {"test": {"ls": ""} | TEST_POINTS} if len(test) else {}
    for model, dashes in zip(models[:MOST_CURVES], DASHES, strict=False):
        curve = results.curves[model].query("best")
        look: Look = {"color": results.colours[model], "ls": dashes, "lw": 2}
        axes.plot(curve["x"], curve["prediction"], **look)
        entries[f"fit of {fit(model, 1.0)}"] = look
    left, right = padded([*curve["x"], *test["x"]], 0.005)
    axes.axvspan(left, train["x"].min(), color=SHADE, zorder=0)
    axes.axvspan(train["x"].max(), right, color=SHADE, zorder=0)
    axes.set(xlim=(left, right), ylim=curve_limits([*train["target"], *test["target"]]))
    panel.label(feature, results.target)
    legend(figure, entries)
    return figure


def coefficients(results: Results) -> Figure | None:
    """The largest terms of the best linear model that has any."""
    for model, terms in results.by_model("coefficients"):
        sizes = terms["standardized"].astype(float).abs()
        if (
            rows := terms.loc[sizes[sizes > ROUNDING * sizes.max()].nlargest(MOST_TERMS).index]
        ).empty:
            continue
        figure, panel = rows_of(list(rows["term"]), top=0.35)
        panel.axes.barh(range(len(rows)), rows["standardized"], 0.62, color=results.colours[model])
        panel.axes.axvline(0, color=MUTED, lw=0.8)
        part = f"{fit(model, 2)}: the {len(rows)} largest of {sizes.count():,} terms"
        per = (
            f"change in {fit(results.learned_target(model), 2)} per standard deviation of the term"
        )
        panel.label(per, title=part if len(rows) < sizes.count() else model)
        return figure
    return None


def lasso_path(results: Results) -> Figure | None:
    if not (found := results.best_in("lasso_path")):
        return None
    model, rows = found
    figure = sheet(3.4)
    panel = place(figure, 0.7, 0.5, WIDTH - 2.7, 2.6)
    axes, paths = panel.axes, list(rows.groupby("term", sort=False))
    paths.sort(key=lambda named: -abs(named[1]["standardized"].iloc[-1]))
    colours = list(FAMILY_COLOURS.values())[:NAMED_PATHS]
    for at, (_, path) in enumerate(paths):
        look: Look = (
            {"color": colours[at]} if at < NAMED_PATHS else {"color": RULE, "lw": 0.7, "zorder": 1}
        )
        axes.plot(path["alpha"], path["standardized"], **look)
    log_axis(axes, rows["alpha"].to_numpy())
    axes.set(xlim=(rows["alpha"].max(), rows["alpha"].min()), ylim=padded(rows["standardized"]))
    ends = [(path["standardized"].iloc[-1], term) for term, path in paths[:NAMED_PATHS]]
    _name_ends(axes, sorted(zip(ends, colours, strict=False)))
    alpha = results.params_of(model)["alpha"]
    if rows["alpha"].min() <= alpha <= rows["alpha"].max():
        axes.axvline(alpha, color=INK, lw=0.8, ls="--")
    title = f"{fit(model, 2)}: alpha = {number(alpha)} was chosen"
    panel.label("alpha, weaker penalty →", "standardized coefficient", title)
    return figure


def _name_ends(axes: Axes, ends: list[tuple[tuple[float, str], str]]) -> None:
    """Beside each line's end, lowest first, moved apart where names would overlap."""
    (low, high), spacing = axes.get_ylim(), 0.062
    shares = np.array([(end - low) / (high - low) for (end, _), _ in ends])
    steps = spacing * np.arange(len(ends))
    heights = np.minimum(np.maximum.accumulate(shares - steps), 1 - steps[-1]) + steps
    for ((_, term), colour), share, height in zip(ends, shares, heights, strict=True):
        axes.plot(
            [1, 1.04], [share, height], c=colour, lw=0.7, transform=axes.transAxes, clip_on=False
        )
        axes.text(1.05, height, fit(term, 1.65, 8), transform=axes.transAxes, va="center", size=8)


def tree(results: Results) -> Figure | None:
    """Left to right, so that long names have room. Node n has the children 2n and 2n + 1."""
    if not (found := results.best_in("tree_nodes")) or len(found[1]) < 2:
        return None
    model, nodes = found[0], found[1].set_index("node")
    heights = _heights(nodes)
    levels, leaves = int(nodes.index.max()).bit_length(), max(heights.values()) + 1
    figure = sheet(0.55 * leaves + 0.4)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(leaves - 0.4, -1.2))
    axes.set_axis_off()
    axes.text(0.1, -0.8, f"{fit(model, 2.5)}: {fit(results.target, 2.5)} by branch", weight="bold")
    step = (WIDTH - 1.35) / (levels - 1)
    low, high = padded(nodes["value"])
    for node, row in nodes.iterrows():
        x, y = 0.65 + step * (node.bit_length() - 1), heights[node]
        strength = 0.1 + 0.55 * (row["value"] - low) / (high - low)
        fill = 1 - strength * (1 - np.array(to_rgb(results.colours[model])))
        text = f"{results.units(row['value'])}\n{counted(row['rows'], 'row')}"
        box = {"boxstyle": "round,pad=0.3", "fc": fill, "ec": "none"}
        axes.text(x, y, text, ha="center", va="center", size=7.5, bbox=box)
        if 2 * node in heights:
            name, outcomes = _question(row)
            axes.text(x + 0.45, y, fit(name, step - 0.05, 7.5), size=7.5, va="center")
            for child, outcome, side in zip(
                (2 * node, 2 * node + 1), outcomes, (-1, 1), strict=True
            ):
                end = heights[child]
                axes.plot([x, x, x + step], [y, end, end], color=RULE, lw=1)
                label = fit(outcome, step - 0.55, 7.5)
                axes.text(x, end + 0.18 * side, label, size=7.5, va="center", color=MUTED)
    return figure


def _heights(nodes: pd.DataFrame) -> dict[int, float]:
    """Leaves take a line each, in order, and a parent lies midway between its children."""
    leaves = sorted((node for node in nodes.index if 2 * node not in nodes.index), key=bin)
    heights: dict[int, float] = {node: at for at, node in enumerate(leaves)}
    for node in sorted(set(nodes.index) - set(leaves), reverse=True):
        heights[node] = (heights[2 * node] + heights[2 * node + 1]) / 2
    return heights


def _question(node: pd.Series) -> tuple[str, list[str]]:
    """What a node looks at, and the condition of each of its branches."""
    name, _, level = node["feature"].partition("=")
    if level and np.isclose(node["at_most"], 0.5):  # an indicator
        return name, [f"not {level}", level]
    between_whole_numbers = node["at_most"] % 1 == 0.5
    limit = number(node["at_most"], 9 if between_whole_numbers else 4)
    return node["feature"], [f"≤ {limit}", f"> {limit}"]
