"""Values that lie far from all others in their column, such as a typing error."""

from collections.abc import Iterator
from keyword import iskeyword
from typing import Any

import numpy as np
import pandas as pd

from foldwise.audit.sample import is_date, is_number, side_by_side, standardize
from foldwise.audit.wording import percent
from foldwise.features.definitions import as_labels
from foldwise.reading.cells import spell
from foldwise.reading.findings import Finding
from foldwise.wording import joined, number

MOST_WILD = 3  # at each end; more of them are a part of the data
FAR = 2  # times the range of the other values
FAR_FROM_FEW = 10  # a few values, such as small counts, say less about the next
MANY_VALUES = 10
FEWEST_ROWS = 20
MATTERS = 0.1  # of the error
MOST_REPORTED = 5
FITTED_ROWS, FITTED_COLUMNS = 5000, 30


def wild_rows(column: pd.Series) -> pd.Index:
    values = column.dropna() if is_number(column) or is_date(column) else column[:0]
    if len(values) < FEWEST_ROWS:
        return values.index[:0]
    numbers, ends = _as_numbers(values), np.arange(MOST_WILD + 1)
    sorted_ends = np.partition(numbers, [*ends, *~ends])
    lows, highs = sorted_ends[ends], sorted_ends[~ends]
    for below, above in sorted(np.ndindex(len(ends), len(ends)), key=sum, reverse=True)[:-1]:
        low, high = lows[below], highs[above]
        gaps = [low - lows[below - 1]] * bool(below) + [highs[above - 1] - high] * bool(above)
        if min(gaps) > FAR * (high - low) > 0 and (
            min(gaps) > FAR_FROM_FEW * (high - low) or len(np.unique(numbers[:1000])) >= MANY_VALUES
        ):
            return values.index[(numbers < low) | (numbers > high)]
    return values.index[:0]


def _as_numbers(column: pd.Series) -> np.ndarray:
    return (
        (column - column.min()).dt.total_seconds().to_numpy()
        if is_date(column)
        else column.to_numpy(float)
    )


def find_wild_values(features: pd.DataFrame, target: pd.Series) -> Iterator[Finding]:
    """The rows are indexed by their place in the source. One that changes little is a note."""
    columns = [target, *(column for _, column in features.items())]
    suspects = [(column, rows) for column in columns if len(rows := wild_rows(column))]
    for column, rows in suspects[:MOST_REPORTED]:
        share, rest = _share_of_error(features, target, column, rows), column.drop(rows)
        write: Any = spell if is_date(column) else "{:.12g}".format
        places = [f"{write(column[row])} in row {row}" for row in rows]
        ends = [
            spell(end) if is_date(column) else number(end, 4) for end in (rest.min(), rest.max())
        ]
        message = (
            f"'{column.name}' is {joined(places, 6)} (counted from 0), and otherwise lies between "
            f"{ends[0]} and {ends[1]}. It causes {percent(share)} of a straight-line fit's "
            "squared error."
        )
        name, mistake = str(column.name), "If that is a mistake, correct it. To do without it"
        lines = (
            _leaving_out(column, rest)
            if column is target
            else {"features.recode": {name: dict.fromkeys(as_labels(column[rows]))}}
        )
        yield Finding("wild", name, len(rows), message, share >= MATTERS, [(mistake, lines)])


def _leaving_out(target: pd.Series, rest: pd.Series) -> dict[str, Any]:
    name = str(target.name)
    name = name if name.isidentifier() and not iskeyword(name) else f"`{name}`"
    ends = {">=": (rest.min(), target.min()), "<=": (rest.max(), target.max())}
    tests = [
        f"{name} {sign} {kept.item()!r}" for sign, (kept, wild) in ends.items() if kept != wild
    ]
    return {"where": " and ".join(tests)}


def _share_of_error(
    features: pd.DataFrame, target: pd.Series, column: pd.Series, wild: pd.Index
) -> float:
    """By leave-one-out, with and without the wild rows. Of many rows, a sample is fitted."""
    others = target.index.drop(wild)
    sample = others[:: -(-len(others) // FITTED_ROWS)]
    names = [name for name, one in features.items() if is_number(one)]
    names = [column.name] * (column is not target) + [one for one in names if one != column.name]
    names = names[: min(FITTED_COLUMNS, len(sample) // 4)]
    calm = _squared_errors(features.loc[sample, names], target[sample]).mean()
    errors = _squared_errors(features.loc[sample.append(wild), names], target[sample.append(wild)])
    spoiled = errors[: len(sample)].mean() if len(sample) == len(others) else calm
    whole = spoiled * len(others) + errors[len(sample) :].sum()
    return float(np.clip(1 - calm * len(target) / whole, 0, 1)) if whole else 0.0


def _squared_errors(features: pd.DataFrame, target: pd.Series) -> np.ndarray:
    numbers = side_by_side([_as_numbers(column) for _, column in features.items()])
    design = np.column_stack([np.ones(len(target)), *standardize(numbers).T])
    axes, strengths, _ = np.linalg.svd(design, full_matrices=False)
    axes, y = axes[:, strengths > 1e-9 * strengths[0]], target.to_numpy(float)
    freedom = (1 - np.square(axes).sum(axis=1)).clip(1e-15)
    return np.square((y - axes @ (y @ axes)) / freedom)
