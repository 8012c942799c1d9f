"""How the error moves with more rows and with a more flexible model."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from foldwise.report.figures.canvas import (
    INK,
    MUTED,
    Look,
    Panel,
    Sheet,
    brief,
    grid,
    pin_above,
)
from foldwise.report.figures.comparison import ceiling_of, show_scores
from foldwise.report.limits import padded, up_to
from foldwise.report.results import MOST_VARIATIONS, Results, Variation

VALIDATION: Look = {"marker": "o", "ms": 3}
TRAINING: Look = {"ls": "--", "lw": 1.2}
CHOSEN: Look = {"ls": "", "marker": "o", "ms": 9, "mfc": "none", "mew": 1.1, "color": INK}
ALONG: dict[str, Look] = {"chosen": CHOSEN, "→ more flexible": {"ls": ""}}
ERRORS: dict[str, Look] = {"validation ± 1 SE": VALIDATION, "training": TRAINING}
PARTS: dict[str, Look] = {
    "bias2": {"ls": "--", "lw": 1.2, "color": INK},
    "variance": {"ls": ":", "lw": 1.7, "color": INK},
    "noise": {"lw": 0.8, "color": MUTED},
}


def learning_curves(results: Results) -> Sheet:
    curves = dict(results.by_model("learning_curves"))
    if results.summary["winner"] != "mean":
        del curves["mean"]
    figure, panels = grid(len(curves) or 1, key=ERRORS)
    for panel, (model, rows) in zip(panels, curves.items(), strict=False):
        _errors(panel.axes, rows["train_rows"], rows, model, results)
        panel.axes.set_xlim(0, rows["train_rows"].max() * 1.05)
        panel.label("training rows", results.metric.label, model)
    return figure


def _errors(axes: Axes, x: pd.Series, rows: pd.DataFrame, model: str, results: Results) -> None:
    score, error, training = rows[["cv_score", "cv_se", "train_score"]].to_numpy(float).T
    colour, lowest = results.colours[model], np.nanmin(score, initial=np.inf)
    ceiling = max(ceiling_of(results), 2 * lowest)
    usual = score <= ceiling
    show_scores(results, axes.yaxis)
    band = np.clip([score - error, score + error], 0, None)
    shown = [*score, *training, *band[:, usual].clip(max=ceiling).flat]
    # A curve that is flat for all purposes must look flat.
    axes.set_ylim(up_to(ceiling, [*shown, lowest + 0.02 * results.score_units.scale]))
    axes.fill_between(x, band[0], band[1], where=usual, color=colour, alpha=0.15, lw=0)
    axes.plot(x, _within_reach(axes, training), color=colour, **TRAINING)
    axes.plot(x, _within_reach(axes, score), color=colour, **VALIDATION)
    pin_above(axes, x, score, colour)


def _within_reach(axes: Axes, values: Any) -> np.ndarray:
    """A line to a point far beyond the axis leaves it at the edge, where the point is pinned."""
    return np.minimum(values, axes.get_ylim()[1])


def complexity(results: Results) -> Sheet | None:
    if not (variations := results.variations[:MOST_VARIATIONS]):
        return None
    figure, panels = grid(len(variations), key=ERRORS | ALONG)
    for panel, variation in zip(panels, variations, strict=True):
        variants = variation.variants
        _errors(panel.axes, variants["value"], variants, variation.model, results)
        _along(panel, variation, variants["cv_score"], results.metric.label)
    return figure


def bias_variance(results: Results) -> Sheet | None:
    if not (variations := results.decomposed):
        return None
    known = results.table("bias_variance")["noise"].notna().any()
    names = ["bias²", "variance", "noise"] if known else ["bias² + noise", "variance"]
    key = dict(zip(names, PARTS.values(), strict=False)) | {"their sum ± 2 SE": VALIDATION}
    figure, panels = grid(len(variations), key=key | ALONG)
    for panel, variation in zip(panels, variations, strict=True):
        parts = results.parts_of(variation)
        total, x = parts["total"], variation.variants["value"]
        colour = results.colours[variation.model]
        wild = total.max() > max(ceiling_of(results) ** 2, 4 * total.min()) and total.min() > 0
        floor = total.min() / 1000 if wild else 0
        band = (total - 2 * parts["se"]).clip(floor), total + 2 * parts["se"]
        panel.axes.fill_between(x, *band, color=colour, alpha=0.15, lw=0)
        panel.axes.plot(x, total, color=colour, **VALIDATION)
        for name, look in PARTS.items():
            panel.axes.plot(x, parts[name].where(parts[name] >= floor), **look)
        if wild:
            log_axis(panel.axes, np.array([floor, total.max()]), "y")
        else:
            panel.axes.set_ylim(padded([0, *total, *band[1].clip(upper=1.5 * total.max())], 0.07))
        _along(panel, variation, total, "squared error (log)" if wild else "squared error")
    return figure


def _along(panel: Panel, variation: Variation, heights: pd.Series, y_label: str) -> None:
    """Set the x axis so that flexibility grows to the right, and ring the chosen candidate."""
    axes, values = panel.axes, variation.variants["value"].to_numpy(float)
    best = variation.variants["best"].to_numpy(bool)
    direction = variation.variants["direction"].iloc[0]
    axes.plot(values[best], _within_reach(axes, heights.to_numpy()[best]), **CHOSEN)
    positive = values[values > 0]
    if len(positive) > 2 and values.min() >= 0 and positive.mean() > 1.5 * np.median(positive):
        log_axis(axes, values)
    else:
        axes.set_xlim(padded(values, 0.08))
        if len(values) <= 5 and np.diff(values).min() >= np.ptp(values) / 6:
            axes.set_xticks(values, [brief(value, digits=3) for value in values])
        elif not (values % 1).any():
            axes.locator_params(axis="x", integer=True)
    if direction < 0:
        axes.invert_xaxis()
    panel.label(
        f"{variation.parameter} →" if direction else variation.parameter, y_label, variation.model
    )


def log_axis(axes: Axes, values: np.ndarray, side: str = "x") -> None:
    """With few, plain ticks, and a place for zero."""
    low, high = values[values > 0].min(), values.max()
    powers = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
    ticks = powers if high / low > 300 else np.outer(powers, [1, 3]).ravel()
    ticks = ticks[(low / 1.1 <= ticks) & (ticks <= high * 1.1)]
    ticks = ticks[:: -(-len(ticks) // 4)] if len(ticks) > 1 else np.array([low, high])
    if values.min() > 0:
        margin = (high / low) ** 0.06
        axes.set(**{f"{side}scale": "log", f"{side}lim": (low / margin, high * margin)})
    else:
        axes.set_xscale("symlog", linthresh=low, linscale=np.log10(high / low) / 4)
        ticks = np.append(0, ticks)
    axes.minorticks_off()
    axis = axes.xaxis if side == "x" else axes.yaxis
    axis.set_ticks(ticks, [brief(tick, digits=2) for tick in ticks])
