"""Where the winner is wrong, and what it relies on."""

from itertools import product

from foldwise.evaluation.bins import binned
from foldwise.report.figures.canvas import (
    BOLD,
    INK,
    MUTED,
    SMALLEST,
    TILE,
    Look,
    PercentTicks,
    Sheet,
    as_rows,
    dots,
    fit,
    grid,
    rows_of,
)
from foldwise.report.figures.comparison import show_scores
from foldwise.report.figures.data import (
    MOST_LABELS,
    histograms,
    is_category,
    label_categories,
    label_numbers,
)
from foldwise.report.limits import padded
from foldwise.report.results import Results
from foldwise.report.wording import shortened

MOST_COLUMNS = 15
COVERAGE_WIDTH = 0.85
RING: Look = {"ls": "", "marker": "o", "mfc": "none", "mew": 0.7, "ms": 5, "c": INK}
GUIDE: Look = {"color": INK, "lw": 0.8}


def residuals(results: Results) -> Sheet:
    rows, colour = results.table("residuals"), results.colours[results.summary["winner"]]
    bins, look = binned(rows["residual"].to_numpy(float)), dots(len(rows), colour)
    figure, (against_fit, against_actual, *spread) = grid(3 if bins["bulk"].all() else 4, 1.6)
    reach = max(rows["residual"].abs().max(), results.units.scale) * 1.05
    worst = rows[rows["row"].isin(results.table("worst_rows")["row"])]

    against_fit.axes.plot(rows["predicted"], rows["residual"], **look)
    against_fit.axes.plot(worst["predicted"], worst["residual"], **RING)
    against_fit.axes.axhline(0, **GUIDE)
    against_fit.axes.set(xlim=padded(rows["predicted"]), ylim=(-reach, reach))
    against_fit.label("predicted", "residual", "Against the fit")

    limits = padded(rows[["actual", "predicted"]])
    against_actual.axes.plot(rows["actual"], rows["predicted"], **look)
    against_actual.axes.plot(worst["actual"], worst["predicted"], **RING)
    against_actual.axes.plot(limits, limits, **GUIDE)
    against_actual.axes.set(xlim=limits, ylim=limits)
    against_actual.label(f"actual {results.target}", "predicted", "Predicted vs actual")

    histograms(spread, bins, "residual", colour)
    spread[0].axes.axvline(0, **GUIDE)
    return figure


def slices(results: Results) -> Sheet:
    """A row for each slice, under its column's name: the error, the bias and the coverage."""
    labels: list[str] = []
    places: list[int] = []
    table, level = results.table("slices"), results.summary["prediction_interval"]["level"]
    for column, rows in table.groupby("column", sort=False):
        places += range(len(labels) + 1, len(labels) + 1 + len(rows))
        labels += [shortened(str(one), 120) for one in (column, *rows["value"])]
    figure, (error, bias) = rows_of(labels, (0.25, COVERAGE_WIDTH + 0.35), spacing=0.17, room=1.25)
    coverage = figure.place(1, TILE - COVERAGE_WIDTH - 0.15, 0.15, 0.1)
    as_rows(coverage.axes, len(labels))
    for panel, at in product((error, bias), set(range(len(labels))) - set(places)):
        heading = fit(labels[at], (panel.left - 0.12) / BOLD, SMALLEST)
        panel.axes.texts[at].set(weight="bold", text=heading)
    colour = results.colours[results.summary["winner"]]

    show_scores(results, error.axes.xaxis)
    error.axes.barh(places, table["score"], 0.62, color=colour)
    error.axes.set_xlim(0, padded([0, *table["score"], results.score_units.scale])[1])
    for panel, name, aim in ((bias, "bias", 0), (coverage, "coverage", level)):
        panel.axes.axvline(aim, **GUIDE)
        panel.axes.hlines(places, aim, table[name], colour, lw=1)
        panel.axes.plot(table[name], places, "o", color=colour)
    reach = max(table["bias"].abs().max(), results.units.scale / 2) * 1.1
    bias.axes.set_xlim(-reach, reach)
    bias.axes.locator_params(axis="x", nbins=2 if bias.width < 1.2 else 4)
    least = min(table["coverage"].min(), level - 0.1) - 0.03
    coverage.axes.set(xlim=(least, 1.02), xticks=[round(least + 0.05, 1), level])
    coverage.axes.xaxis.set_major_formatter(PercentTicks())
    error.label(results.measure)
    figure.tiles[1] = "bias and coverage"
    bias.label("bias")
    coverage.label("coverage")
    return figure


def importance(results: Results) -> Sheet | None:
    if (rows := results.table("importance").head(MOST_COLUMNS)).empty:
        return None
    figure, [panel] = rows_of([shortened(name, 120) for name in rows["column"]])
    rise, error, at = rows["score_increase"], rows["se"], range(len(rows))
    panel.axes.barh(at, rise, 0.62, color=results.colours[results.summary["winner"]])
    panel.axes.hlines(at, rise - error, rise + error, INK, lw=1)
    panel.axes.axvline(0, color=MUTED, lw=0.8)
    show_scores(results, panel.axes.xaxis)
    panel.label(f"rise in the {results.measure} when it is shuffled")
    return figure


def partial_dependence(results: Results) -> Sheet | None:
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
