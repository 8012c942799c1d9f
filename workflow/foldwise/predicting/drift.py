"""Has the world changed? New rows' errors against the expected ones, and their shifted columns."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from foldwise.config.expression import Expression
from foldwise.config.matching import find_column
from foldwise.config.metrics import METRICS
from foldwise.errors import InputError
from foldwise.evaluation.bootstrap import with_interval
from foldwise.evaluation.estimate import Estimate
from foldwise.evaluation.showing import brief_labels
from foldwise.features.slots import as_numbers
from foldwise.fitting.scores import Scoring
from foldwise.reading.column_names import locate
from foldwise.reading.conversion import conform
from foldwise.reading.schema import Schema
from foldwise.report.verdict import measure_of, score_text, surprise
from foldwise.report.wording import percent
from foldwise.splitting.rows import passing
from foldwise.splitting.split import Split
from foldwise.splitting.weights import mean_of
from foldwise.wording import counted, joined

FEWEST_ROWS, MOST_ROWS = 15, 5000
SMALLEST_SHIFT = 0.15  # in the share of rows below a value, with a label, or with a gap
CHANCE = 0.002  # that any column is named although nothing has changed
MOST_NAMED, MOST_LABELS = 5, 10


def like_the_studied(
    given: pd.DataFrame, schema: Schema, where: str | None, separator: str
) -> np.ndarray:
    """The rows that pass the study's `where`, or lack what would tell."""
    with suppress(InputError):
        if where:
            names = (find_column(name, schema.names) for name in Expression(where).columns)
            rows = conform(given, schema.select(names), separator)
            return (passing(rows, where) | rows.isna().any(axis=1)).to_numpy()
    return np.ones(len(given), bool)


def outcomes_in(
    given: pd.DataFrame, schema: Schema, design: dict[str, Any], separator: str
) -> np.ndarray:
    """The rows' targets and weights. A target that is absent or cannot be read is NaN."""
    outcomes = np.array([[np.nan], [1.0]]).repeat(len(given), axis=1)
    for values, name in zip(outcomes, (design["target"], design.get("weight")), strict=True):
        if name and locate([name], given.columns):
            with suppress(InputError):  # the predictions do not need it
                values[:] = as_numbers(conform(given, schema.select([name]), separator)[name])
    return outcomes


def errors_against(
    expected: Estimate, summary: dict[str, Any], answers: pd.DataFrame, outcomes: np.ndarray
) -> list[str]:
    predicted, lower, upper = answers[["prediction", "lower", "upper"]].to_numpy(float).T
    scoring = Scoring(METRICS[summary["metric"]], *outcomes)
    with np.errstate(all="ignore"):
        errors = predicted - scoring.target
        known = np.isfinite(scoring.losses(errors)) & (scoring.weights > 0)
    if not (rows := int(known.sum())):
        return []
    held = (lower <= scoring.target) & (scoring.target <= upper)
    scoring, level = scoring.among(known), summary["prediction_interval"]["level"]
    found = with_interval(errors[known], scoring, np.arange(rows), seed=0)
    coverage = mean_of(held[known], scoring.weights)
    chance = 3 * np.sqrt(level * (1 - level) * np.square(scoring.weights).sum())
    way = surprise(summary, expected, found)
    if rows < FEWEST_ROWS:
        verdict = "So few rows say little."
    elif way > 0 or level - coverage > max(chance / scoring.weights.sum(), 0.05):
        verdict = "That is clearly worse than expected. Train again with such rows."
    elif way < 0:
        verdict = "That is far better than expected, as on rows that the model has seen."
    else:
        verdict = "That is no clear change."
    text = (
        f"On {counted(rows, 'row')} with a known {summary['design']['target']}, the "
        f"{measure_of(summary)} is {score_text(summary, found.value)} against the expected "
        f"{score_text(summary, expected.value)}, and the intervals' coverage is "
        f"{percent(coverage)} against {100 * level:g}%. {verdict}"
    )
    return [text]


def shifts(typed: pd.DataFrame, split: Split) -> list[str]:
    """New times, subjects and texts are expected, so those columns are passed over."""
    roles = split.roles
    names = [name for name in typed if name not in (roles.time, roles.series, *roles.texts)]
    new, old = (
        one.sample(min(len(one), MOST_ROWS), random_state=0) for one in (typed, split.train)
    )
    # The inequality of Dvoretzky, Kiefer and Wolfowitz, shared among the columns.
    by_chance = np.log(2 * max(len(names), 1) / CHANCE) / 2 * (1 / len(new) + 1 / len(old))
    found = sorted(((*_shift(new[name], old[name]), name) for name in names), reverse=True)
    least = max(by_chance**0.5, SMALLEST_SHIFT)
    named = [f"{name} ({how})" for size, how, name in found if size > least]
    return [f"Shifted from training: {joined(named, MOST_NAMED)}."] if named else []


def _shift(new: pd.Series, old: pd.Series) -> tuple[float, str]:
    """The largest change in a share of the rows, and its description."""
    shares = {"missing": (new.isna().mean(), old.isna().mean())}
    if old.dtype.kind == "O":
        now, then = (one.value_counts() / len(one) for one in (new, old))
        for label in now.sub(then, fill_value=0).abs().nlargest(MOST_LABELS).index:
            shares[f"'{label}'"] = now.get(label, 0), then.get(label, 0)
        # Labels that training saw once show how many unseen ones to expect.
        rare = (then * len(old) < 1.5).sum() / len(old)
        if (unseen := now[~now.index.isin(then.index)].sum()) > rare:
            shares["unseen"] = unseen, rare
    elif old.notna().any():
        known = old.dropna().sort_values()
        cuts = known.iloc[np.linspace(0, len(known) - 1, 21).astype(int)]
        for side, beyond in (("above", np.greater), ("below", np.less)):
            ours, theirs = (
                beyond.outer(as_numbers(one), as_numbers(cuts)).mean(axis=0) for one in (new, old)
            )
            at = int(np.argmax(ours - theirs))
            cut = brief_labels(cuts.iloc[[at]], digits=4).item()
            shares[f"{side} {cut}"] = max(ours[at], theirs[at]), theirs[at]
    what, (share, usual) = max(shares.items(), key=lambda item: abs(item[1][0] - item[1][1]))
    return abs(share - usual), f"{what} in {share:.0%} of the rows, against {usual:.0%}"
