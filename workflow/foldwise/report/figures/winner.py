"""Where the winner is wrong, and what it relies on."""

import numpy as np
from matplotlib.figure import Figure

from foldwise.report.figures.canvas import (
    BOLD,
    INK,
    MUTED,
    WIDTH,
    Look,
    PercentTicks,
    as_rows,
    dots,
    fit,
    grid,
    place,
    rows_of,
)
from foldwise.report.figures.comparison import show_scores
from foldwise.report.figures.data import MOST_LABELS, is_category, label_categories, label_numbers
from foldwise.report.limits import padded
from foldwise.report.results import Results

MOST_COLUMNS = 15
SLICE_WIDTH = 1.6
GUIDE: Look = {"color": INK, "lw": 0.8}


def residuals(results: Results) -> Figure:
    rows, colour = results.table("residuals"), results.colours[results.summary["winner"]]
    figure, (against_fit, histogram, against_actual) = grid(3, height=1.75)
    look = dots(len(rows), colour)
    reach = max(rows["residual"].abs().max(), results.units.scale) * 1.05

    against_fit.axes.plot(rows["predicted"], rows["residual"], **look)
    against_fit.axes.axhline(0, **GUIDE)
    against_fit.axes.set(xlim=padded(rows["predicted"]), ylim=(-reach, reach))
    against_fit.label("predicted", "residual", "Against the fit")

    bins = int(np.clip(np.sqrt(len(rows)), 9, 45)) | 1  # an odd number centres a bin on zero
    histogram.axes.hist(
        rows["residual"], bins, range=(-reach, reach), histtype="stepfilled", fc=colour
    )
    histogram.axes.axvline(0, **GUIDE)
    histogram.axes.locator_params(axis="y", integer=True)
    histogram.label("residual", "rows", "Distribution")

    limits = padded(rows[["actual", "predicted"]])
    against_actual.axes.plot(rows["actual"], rows["predicted"], **look)
    against_actual.axes.plot(limits, limits, **GUIDE)
    against_actual.axes.set(xlim=limits, ylim=limits)
    against_actual.label(f"actual {results.target}", "predicted", "Predicted vs actual")
    return figure


def slices(results: Results) -> Figure:
    """A row for each slice, under its column's name: the error, the bias and the coverage."""
    labels: list[str] = []
    places: list[int] = []
    table, level = results.table("slices"), results.summary["prediction_interval"]["level"]
    for column, rows in table.groupby("column", sort=False):
        places += range(len(labels) + 1, len(labels) + 1 + len(rows))
        labels += [str(column), *map(str, rows["value"])]
    figure, error = rows_of(labels, right=2 * SLICE_WIDTH + 0.85, spacing=0.19)
    room = error.axes.get_position().x0 * WIDTH - 0.12
    for at in set(range(len(labels))) - set(places):
        error.axes.texts[at].set(weight="bold", text=fit(labels[at], room / BOLD))
    lefts = WIDTH - 2 * SLICE_WIDTH - 0.55, WIDTH - SLICE_WIDTH - 0.25
    bias, coverage = (place(figure, left, 0.5, SLICE_WIDTH, error.height) for left in lefts)
    colour = results.colours[results.summary["winner"]]
    show_scores(results, error.axes.xaxis)
    error.axes.barh(places, table["score"], 0.62, color=colour)
    error.axes.set_xlim(0, padded([0, *table["score"], results.score_units.scale])[1])
    for panel, name, aim in ((bias, "bias", 0), (coverage, "coverage", level)):
        as_rows(panel.axes, len(labels))
        panel.axes.axvline(aim, **GUIDE)
        panel.axes.hlines(places, aim, table[name], colour, lw=1)
        panel.axes.plot(table[name], places, "o", color=colour)
    reach = max(table["bias"].abs().max(), results.units.scale / 2) * 1.1
    bias.axes.set_xlim(-reach, reach)
    coverage.axes.set_xlim(min(table["coverage"].min(), level - 0.1) - 0.03, 1.02)
    coverage.axes.xaxis.set_major_formatter(PercentTicks())
    error.label(results.measure)
    bias.label("predicted − actual")
    coverage.label("inside the interval")
    return figure


def importance(results: Results) -> Figure | None:
    if (rows := results.table("importance").head(MOST_COLUMNS)).empty:
        return None
    figure, panel = rows_of(list(rows["column"]))
    rise, error, at = rows["score_increase"], rows["se"], range(len(rows))
    panel.axes.barh(at, rise, 0.62, color=results.colours[results.summary["winner"]])
    panel.axes.hlines(at, rise - error, rise + error, INK, lw=1)
    panel.axes.axvline(0, color=MUTED, lw=0.8)
    show_scores(results, panel.axes.xaxis)
    panel.label(f"rise in the {results.measure} of {results.target} when the column is shuffled")
    return figure


def partial_dependence(results: Results) -> Figure | None:
    table = results.table("partial_dependence")
    if not (columns := list(table.groupby("column", sort=False))):
        return None
    figure, panels = grid(len(columns), height=2 if len(columns) == 1 else 1.45)
    colour, limits = results.colours[results.summary["winner"]], padded(table["prediction"], 0.08)
    for panel, (name, rows) in zip(panels, columns, strict=True):
        if is_category(rows):
            rows = rows.head(MOST_LABELS).sort_values("prediction", ascending=False)
            panel.axes.plot(rows["prediction"], range(len(rows)), "o", color=colour, ms=5)
            panel.axes.set_xlim(limits)
            label_categories(panel, list(rows["label"]))
            panel.label("mean prediction", title=name)
        else:
            panel.axes.plot(rows["value"], rows["prediction"], "o-", color=colour, ms=3)
            panel.axes.set_ylim(limits)
            label_numbers(panel, rows)
            panel.label(name, "mean prediction")
    return figure
