"""The training rows, before any model: the target, its relations and a map."""

import numpy as np
import pandas as pd
from matplotlib.colorbar import Colorbar
from matplotlib.ticker import MaxNLocator

from foldwise.evaluation.bins import WIDE_BINS
from foldwise.report.figures.canvas import (
    DATA,
    DPI,
    SMALLEST,
    TILE,
    BriefTicks,
    Panel,
    Sheet,
    dots,
    fit,
    grid,
)
from foldwise.report.figures.complexity import log_axis
from foldwise.report.limits import around_bulk, padded
from foldwise.report.results import Results
from foldwise.report.wording import percent

MOST_LABELS = 8
LABEL_ROOM = 0.55


def target(results: Results) -> Sheet:
    bins = results.table("target_distribution")
    figure, panels = grid(1 if bins["bulk"].all() else 2, height=1.5)
    histograms(panels, bins, results.target, DATA)
    return figure


def histograms(panels: list[Panel], bins: pd.DataFrame, name: str, colour: str) -> None:
    """The bulk and, in any second panel, all rows on a scale that shows a single one."""
    bulk, first = bins[bins["bulk"]], panels[0]
    edges = [*bulk["low"], bulk["high"].iloc[-1]]
    first.axes.stairs(bulk["rows"], edges, fill=True, color=colour)
    slight = bulk[bulk["rows"].between(1, 0.02 * bulk["rows"].max())]
    first.axes.plot((slight["low"] + slight["high"]) / 2, 0 * slight["rows"], "|", c=colour, ms=9)
    first.axes.yaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    part = f"{bulk['rows'].sum():,} of the {bins['rows'].sum():,} rows"
    first.label(name, "rows", part if len(panels) > 1 else "")
    for panel in panels[1:]:
        least, most = bins["low"].iloc[0], bins["high"].iloc[-1]
        middles = (bins["low"] + bins["high"]) / 2 - least
        rows, wide = np.histogram(middles, WIDE_BINS, (0, most - least), weights=bins["rows"])
        panel.axes.stairs(rows.clip(0.5), least + wide, baseline=0.5, fill=True, color=colour)
        log_axis(panel.axes, np.array([0.7, 1.5 * rows.max()]), "y")
        panel.label(name, "rows (log)", "All rows")


def relations(results: Results) -> Sheet | None:
    features = list(results.table("relations").groupby("column", sort=False))
    if not features:
        return None
    figure, panels = grid(len(features), height=1.45)
    for panel, (name, rows) in zip(panels, features, strict=True):
        share = percent(max(rows["strength"].iloc[0], 0))
        panel.axes.set_title(share, loc="right", weight="normal")
        if is_category(rows):
            _strips(panel, rows)
            panel.label(results.target, title=name)
        else:
            _scatter(panel, rows)
            panel.label(name, results.target, name)
    return figure


def is_category(rows: pd.DataFrame) -> bool:
    return bool(rows["value"].isna().all() and rows["label"].notna().any())


def label_categories(panel: Panel, labels: list[str]) -> None:
    """A row for each, from the top. The names take the place of the y axis and part of the plot."""
    box, taken = panel.axes.get_position(), LABEL_ROOM / panel.axes.figure.bbox.width * DPI
    panel.width, panel.left = panel.width - LABEL_ROOM, panel.left + LABEL_ROOM
    panel.axes.set_position((box.x0 + taken, box.y0, box.width - taken, box.height))
    panel.axes.set_yticks(range(len(labels)), [fit(label, 1.1, SMALLEST) for label in labels])
    panel.axes.set_ylim(len(labels) - 0.4, -0.6)


def label_numbers(panel: Panel, rows: pd.DataFrame) -> None:
    """Dates, which come as days with a label, and columns of few values get their own ticks."""
    known = rows.dropna(subset="value")
    if known["label"].notna().any():
        days = np.linspace(known["value"].min(), known["value"].max(), 7)[[1, 5]]
        form = "%Y-%m-%d" if days[1] - days[0] > 2 else "%m-%d %H:%M"
        panel.axes.set_xticks(
            days, pd.DatetimeIndex((days * 86_400).round().astype("datetime64[s]")).strftime(form)
        )
    elif known["value"].nunique() <= 2:
        panel.axes.set_xticks(known["value"].unique())


def _scatter(panel: Panel, rows: pd.DataFrame) -> None:
    x, y = rows["value"].to_numpy(float), rows["target"].to_numpy(float)
    low, high = around_bulk(x)
    panel.axes.plot(x, y, **dots(len(rows)))
    for edge, beyond, marker in ((low, x < low, "<"), (high, x > high, ">")):
        if beyond.any():
            panel.axes.plot(np.full(beyond.sum(), edge), y[beyond], marker, c=DATA, clip_on=False)
    panel.axes.set(xlim=(low, high), ylim=padded(y))
    label_numbers(panel, rows)


def _strips(panel: Panel, rows: pd.DataFrame) -> None:
    labels = sorted(rows["label"].value_counts().index[:MOST_LABELS])
    level = rows["label"].map({label: at for at, label in enumerate(labels)}).astype(float)
    jitter = np.random.RandomState(0).uniform(-0.28, 0.28, len(rows))
    panel.axes.plot(rows["target"], level + jitter, **dots(len(rows)))
    label_categories(panel, labels)


def map(results: Results) -> Sheet | None:
    if (rows := results.table("map")).empty:
        return None
    (west, east), (south, north) = padded(rows["longitude"]), padded(rows["latitude"])
    squeeze = max(np.cos(np.radians((south + north) / 2)), 0.1)
    shape = np.clip((east - west) * squeeze / (north - south), 0.5, 3)
    height = min(3.2, (TILE - 1.5) / shape)
    figure = Sheet(height + 0.8)
    panel = figure.place(0, 0.7, TILE - 0.7 - height * shape, 0.3)
    low, high = around_bulk(rows["target"])
    shown = panel.axes.scatter(
        rows["longitude"],
        rows["latitude"],
        s=dots(len(rows))["ms"] ** 2,
        c=rows["target"],
        vmin=max(low, rows["target"].min()),
        vmax=min(high, rows["target"].max()),
        linewidths=0,
    )
    panel.axes.set(xlim=(west, east), ylim=(south, north))
    panel.label("longitude", "latitude", results.target)
    key = figure.place(0, 0.8 + panel.width, TILE - 0.9 - panel.width, 0.3).axes
    capped = high < rows["target"].max()
    bar = Colorbar(key, shown, format=BriefTicks(), extend="max" if capped else "neither")
    bar.outline.set_visible(False)
    return figure
