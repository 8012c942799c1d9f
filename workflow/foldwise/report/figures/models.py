"""Inside the models that can be read: a curve, coefficients, the Lasso path and a tree."""

from itertools import chain, repeat

import numpy as np
from matplotlib.colors import to_rgb

from foldwise.report.figures.canvas import (
    INK,
    MUTED,
    RULE,
    SHADE,
    SMALLEST,
    TILE,
    Look,
    Sheet,
    dots,
    fit,
    grid,
    rows_of,
)
from foldwise.report.figures.complexity import log_axis
from foldwise.report.limits import curve_limits, padded
from foldwise.report.results import FAMILY_COLOURS, Results, terms_in_words
from foldwise.report.wording import shortened
from foldwise.wording import counted

MOST_TERMS, NAMED_PATHS = 15, 8
INDENT, NODE_HEIGHT = 0.2, 0.36
TEST_POINTS: Look = {"marker": "x", "mew": 0.9, "c": INK}
DASHES = ("-", "--", ":")


def fitted_curve(results: Results) -> Sheet | None:
    """The best few models that share the best one's feature."""
    if not results.curves:
        return None
    feature = results.only_feature(next(iter(results.curves)))
    models = [model for model in results.curves if results.only_feature(model) == feature]
    train, test = results.points_of(feature)
    looks: dict[str, Look] = {
        model: {"color": results.colours[model], "ls": dashes, "lw": 2}
        for model, dashes in zip(models, DASHES, strict=False)
    }
    key: dict[str, Look] = {"training": {"ls": "", "marker": "o", "mew": 0, "ms": 5}}
    key |= {"test": {"ls": ""} | TEST_POINTS} if len(test) else {}
    key |= {f"fit of {fit(model, 0.9)}": look for model, look in looks.items()}
    figure, (panel,) = grid(1, 2.6, key)
    axes = panel.axes
    axes.plot(train["x"], train["target"], **dots(len(train), MUTED))
    axes.plot(test["x"], test["target"], **dots(len(train)) | TEST_POINTS)
    for model, look in looks.items():
        curve = results.curves[model].query("best")
        axes.plot(curve["x"], curve["prediction"], **look)
    left, right = padded([*curve["x"], *test["x"]], 0.005)
    axes.axvspan(left, train["x"].min(), color=SHADE, zorder=0)
    axes.axvspan(train["x"].max(), right, color=SHADE, zorder=0)
    axes.set(xlim=(left, right), ylim=curve_limits([*train["target"], *test["target"]]))
    panel.label(feature, results.target)
    return figure


def coefficients(results: Results) -> Sheet | None:
    if not results.effects:
        return None
    model, sizes, averaged = results.effects
    labels = [
        shortened(one, 120).replace(": ", ":\n", averaged) for one in sizes.index[:MOST_TERMS]
    ]
    spacing = 0.31 if "\n" in "".join(labels) else 0.22
    figure, [panel] = rows_of(labels, spacing=spacing, room=1.8)
    panel.axes.barh(range(len(labels)), sizes[:MOST_TERMS], 0.62, color=results.colours[model])
    panel.axes.axvline(0, color=MUTED, lw=0.8)
    panel.label(f"{'average ' * averaged}change in {results.learned_target(model)}")
    return figure


def lasso_path(results: Results) -> Sheet | None:
    if not (found := results.best_in("lasso_path")):
        return None
    model, rows = found
    paths, terms = list(rows.groupby("term", sort=False)), results.of_model("coefficients", model)
    paths.sort(key=lambda named: -abs(named[1]["standardized"].iloc[-1]))
    names = dict(zip(terms["term"], terms_in_words(terms), strict=True))
    looks: list[Look] = [{"color": one} for one in FAMILY_COLOURS.values()][:NAMED_PATHS]
    labels = (fit(names.get(term, term), TILE - 0.7, SMALLEST) for term, _ in paths)
    figure, [panel] = grid(1, key=dict(zip(labels, looks, strict=False)))
    axes, unnamed = panel.axes, repeat({"color": RULE, "lw": 0.7, "zorder": 1})
    for (_, path), look in zip(paths, chain(looks, unnamed), strict=False):
        axes.plot(path["alpha"], path["standardized"], **look)
    log_axis(axes, rows["alpha"].to_numpy())
    axes.set(xlim=(rows["alpha"].max(), rows["alpha"].min()), ylim=padded(rows["standardized"]))
    if rows["alpha"].min() <= (alpha := results.params_of(model)["alpha"]) <= rows["alpha"].max():
        axes.axvline(alpha, color=INK, lw=0.8, ls="--")
    panel.label("alpha, weaker penalty →", "standardized coefficient", model)
    return figure


def tree(results: Results) -> Sheet | None:
    """As an outline, so that long names have room. Node n has the children 2n and 2n + 1."""
    if not (found := results.best_in("tree_nodes")) or len(found[1]) < 2:
        return None
    model, nodes = found[0], found[1].set_index("node")
    order = sorted(nodes.index, key=bin)
    figure = Sheet(NODE_HEIGHT * len(order))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, TILE), ylim=(len(order) - 0.5, -0.5))
    axes.set_axis_off()
    low, high = padded(nodes["value"])
    look: Look = {"size": SMALLEST, "va": "center"}
    for y, node in enumerate(order):
        row, x = nodes.loc[node], 0.08 + INDENT * (node.bit_length() - 1)
        strength = 0.1 + 0.55 * (row["value"] - low) / (high - low)
        fill = 1 - strength * (1 - np.array(to_rgb(results.colours[model])))
        axes.barh(y, 0.95, 0.92, TILE - 1, color=fill)
        size = f"{fit(results.units(row['value']), 0.85)}\n{counted(row['rows'], 'row')}"
        axes.text(TILE - 0.09, y, size, ha="right", **look)
        if node == 1:
            axes.text(x, y, "All rows", weight="bold", **look)
            continue
        parent, room = nodes.loc[node // 2], TILE - 1.05 - x
        side = parent["right" if node % 2 else "left"]
        axes.text(x, y - 0.18, fit(parent["column"], room, SMALLEST), color=MUTED, **look)
        axes.text(x, y + 0.18, fit(side, room, SMALLEST), **look)
        stem = x - INDENT + 0.04
        axes.plot([stem, stem, x - 0.03], [order.index(node // 2) + 0.45, y, y], color=RULE, lw=1)
    return figure
