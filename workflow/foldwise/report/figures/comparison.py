"""The models side by side: their scores, their gaps to the winner, and each fold."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from foldwise.evaluation.estimate import TIE_MARGIN
from foldwise.report.figures.canvas import (
    INK,
    MUTED,
    SHADE,
    SMALLEST,
    Look,
    PercentTicks,
    Sheet,
    as_shown,
    dots,
    fit,
    grid,
    inches,
    pin_above,
    rows_of,
)
from foldwise.report.limits import padded, up_to
from foldwise.report.results import Results
from foldwise.report.wording import setting

VERDICT_WIDTH = 0.72
OTHER_DEGREES = 3
MOST_DOTS = 400
MOST_LINES = 3
TEST: Look = {"ls": "", "marker": "D", "mfc": "white", "mew": 1.1, "ms": 4.5}
SCORE: Look = {"ls": "", "marker": "|", "ms": 13, "mew": 1.6, "color": INK}


def ceiling_of(results: Results) -> float:
    """An error well above that of predicting the mean says no more by being drawn to scale."""
    return 1.6 * float(results.fitted.at["mean", "cv_score"])


def show_scores(results: Results, *axes: Axis) -> None:
    for axis in axes if results.metric.unit == "share" else ():
        axis.set_major_formatter(PercentTicks())


def leaderboard(results: Results) -> Sheet:
    board = results.fitted
    key: dict[str, Look] = {"CV ± 1 SE": {"marker": "o"}}
    key |= {"test rows": TEST} if results.design["test_rows"] else {}
    key["a tie"] = {"color": SHADE, "lw": 9, "solid_capstyle": "butt"}
    figure, (scores, gaps) = rows_of(list(board.index), (0.25, VERDICT_WIDTH), key, room=1)
    show_scores(results, scores.axes.xaxis, gaps.axes.xaxis)
    _scores(scores.axes, results)
    _gaps(gaps.axes, results)
    scores.label(f"{results.measure} of {results.target}")
    gaps.label(f"{results.metric.label} above the winner's, 95% interval")
    return figure


def _scores(axes: Axes, results: Results) -> None:
    board = results.fitted
    low, high = (board["cv_score"] - board["cv_se"]).clip(0), board["cv_score"] + board["cv_se"]
    usual = board["cv_score"] <= ceiling_of(results)
    shown = [*low[usual], *high[usual], *board["cv_score"], *board["test_score"]]
    axes.set_xlim(up_to(ceiling_of(results), shown))
    for at, row in enumerate(board.itertuples()):
        colour = results.colours[row.Index]
        if row.cv_score <= axes.get_xlim()[1]:
            axes.plot([low[row.Index], high[row.Index]], [at, at], color=colour)
            axes.plot(row.cv_score, at, "o", color=colour, ms=6)
        axes.plot(row.test_score, at + 0.26, color=colour, **TEST)
        _pin_right(axes, at, np.array([row.cv_score]), colour)
        if row.cv_score <= axes.get_xlim()[1]:
            _pin_right(axes, at + 0.26, np.array([row.test_score]), colour, "test ")


def _gaps(axes: Axes, results: Results) -> None:
    board, reach = results.fitted, ceiling_of(results)
    tie = TIE_MARGIN * board["cv_score"].iloc[0]
    ends = board[["gap_low", "gap_high"]].to_numpy(float).ravel()
    left, right = padded([0, tie, *ends[np.abs(ends) <= reach]], 0.1)
    axes.set_xlim(left, right)
    axes.axvspan(0, tie, color=SHADE, zorder=0)
    axes.axvline(0, color=MUTED, lw=0.8)
    for at, row in enumerate(board.itertuples()):
        colour, span = results.colours[row.Index], np.clip([row.gap_low, row.gap_high], left, right)
        axes.plot(span, [at, at], color=colour, lw=3, solid_capstyle="butt")
        for end, true in zip(span, (row.gap_low, row.gap_high), strict=True):
            marker = "|" if end == true else "<" if true < end else ">"
            axes.plot(end, at, marker, color=colour, ms=7, mew=1.5, clip_on=False)
        weight = "bold" if row.verdict == "best" else "normal"
        beside = axes.get_yaxis_transform()
        axes.text(1.07, at, row.verdict, transform=beside, va="center", weight=weight)


def _pin_right(axes: Axes, at: float, values: np.ndarray, colour: str, what: str = "") -> None:
    edge = axes.get_xlim()[1]
    if len(wild := values[values > edge]):
        axes.plot(edge, at, ">", color=colour, ms=6, clip_on=False)
        several = f"{len(wild):,} folds, up to " if len(wild) > 1 else ""
        note = what + several + as_shown(axes.xaxis, wild.max())
        look: Look = {"ha": "right", "va": "center", "size": SMALLEST}
        box = {"fc": "white", "ec": "none", "pad": 0.5, "alpha": 0.85}
        axes.annotate(note, (edge, at), (-6, 0), textcoords="offset points", bbox=box, **look)


def fold_scores(results: Results) -> Sheet:
    shown = _shown_candidates(results)
    by_candidate = results.table("fold_scores").groupby(["model", "params"], sort=False)["score"]
    folds = [
        by_candidate.get_group((row.model, row.params)).to_numpy() for row in shown.itertuples()
    ]
    key: dict[str, Look] = {
        "one fold": {"ls": "", "marker": "o"},
        f"CV {results.metric.label}": SCORE,
    }
    figure, [panel] = rows_of(list(shown["label"]), key=key, spacing=0.21)
    show_scores(results, panel.axes.xaxis)
    # Single rows stray much further than whole folds do.
    ceiling = ceiling_of(results) * (4 if results.design["leave_one_out"] else 1.5)
    panel.axes.set_xlim(up_to(ceiling, np.concatenate([*folds, shown["cv_score"]]), 0.04))
    for at, (row, scores) in enumerate(zip(shown.itertuples(), folds, strict=True)):
        colour, drawn = results.colours[row.model], _thinned(scores)
        jitter = np.random.RandomState(0).uniform(-0.22, 0.22, len(drawn))
        panel.axes.plot(drawn, at + jitter, **dots(len(drawn), colour))
        panel.axes.plot(row.cv_score, at, **SCORE)
        _pin_right(panel.axes, at, scores, colour)
    panel.label(f"{results.measure} of {results.target}")
    return figure


def periods(results: Results) -> Sheet | None:
    """The folds in their order, for the best few models and the best floor."""
    if not results.design["time"]:
        return None
    by_candidate = results.table("fold_scores").groupby(["model", "params"], sort=False)
    models = dict.fromkeys([*results.fitted.index[:MOST_LINES], results.summary["floor"]])
    folds = {one: by_candidate.get_group((one, results.fitted.at[one, "params"])) for one in models}
    scores = np.concatenate([rows["score"] for rows in folds.values()])
    looks: dict[str, Look] = {one: {"color": results.colours[one], "marker": "o"} for one in models}
    figure, [panel] = grid(1, key={fit(model, 1.2): look for model, look in looks.items()})
    panel.axes.set_ylim(up_to(4 * np.median(scores), [0, *scores]))
    for model, rows in reversed(folds.items()):
        panel.axes.plot(rows["fold"], rows["score"], **looks[model])
        pin_above(panel.axes, rows["fold"], rows["score"], results.colours[model])
    labels = [str(start) for start in rows["from"]]
    every = int(len(labels) * (max(map(inches, labels)) + 0.1) / panel.width) + 1
    panel.axes.set_xticks(rows["fold"][::every], labels[::every])
    show_scores(results, panel.axes.yaxis)
    panel.label(f"the first {results.design['time']} of each fold", results.measure)
    return figure


def _shown_candidates(results: Results) -> pd.DataFrame:
    """Each model's best, and other degrees of it, since that is where folds run wild."""
    degrees = {one.model: one.variants for one in results.variations if one.parameter == "degree"}
    rows = []
    for best in results.fitted.itertuples():
        model = best.Index
        if model not in degrees:
            rows.append((model, best.params, best.cv_score, model))
            continue
        chosen, others = (degrees[model][degrees[model]["best"] == side] for side in (True, False))
        spread = np.unique(np.linspace(0, len(others) - 1, OTHER_DEGREES).round().astype(int))
        for one in chosen.itertuples():
            rows.append((model, one.params, one.cv_score, f"{model}, degree {setting(one.value)}"))
        for one in others.iloc[spread].itertuples():
            rows.append((model, one.params, one.cv_score, f"(degree {setting(one.value)})"))
    return pd.DataFrame(rows, columns=["model", "params", "cv_score", "label"])


def _thinned(scores: np.ndarray) -> np.ndarray:
    """Evenly by rank, so that the best and the worst fold stay."""
    if len(scores) <= MOST_DOTS:
        return scores
    return np.sort(scores)[np.linspace(0, len(scores) - 1, MOST_DOTS).round().astype(int)]
