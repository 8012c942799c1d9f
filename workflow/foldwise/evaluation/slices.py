"""The winner's out-of-fold error and coverage, by its prediction and by the main columns."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.evaluation.leads import fold_leads
from foldwise.evaluation.showing import OTHERS, PLOTTED_ROWS, brief_labels, shown_rows, strongest
from foldwise.evaluation.standings import Standings
from foldwise.features.slots import GAP_LABEL
from foldwise.splitting.weights import mean_of
from foldwise.store.tables import as_table

MAIN_COLUMNS = 3
PARTS = 5
MOST_VALUES = 7
LEAD = "(times ahead)"


def slices(standings: Standings, rows: np.ndarray, covered: np.ndarray) -> pd.DataFrame:
    """`covered` says for these training rows whether the interval held the actual value."""
    winner, split, scoring = standings.winner, standings.split, standings.scoring.among(rows)
    predicted = winner.out_of_fold[0, rows]
    errors, train = predicted - scoring.target, split.train.take(rows)
    shown = shown_rows(train, PLOTTED_ROWS)
    names = [name for name in winner.sources if name != "prediction" and _slices_well(shown[name])]
    main = strongest(shown[names], train[split.roles.target], MAIN_COLUMNS)
    fifths = np.array_split(np.argsort(predicted, kind="stable"), min(PARTS, len(rows)))
    parts = {"prediction": [(_span(pd.Series(predicted[at])), at) for at in fifths]}
    if split.roles.time:
        parts[LEAD] = list(_by_value(pd.Series(fold_leads(split, rows))))
    parts |= {name: list(_by_value(train[name].reset_index(drop=True))) for name in main}
    table = [
        {
            "column": column,
            "value": value,
            "rows": len(at),
            "score": scoring.score(errors[at], at),
            "bias": mean_of(errors[at], scoring.weights[at]),
            "coverage": mean_of(covered[at], scoring.weights[at]),
        }
        for column, found in parts.items()
        for value, at in found
    ]
    return as_table("slices", table)


def _slices_well(values: pd.Series) -> bool:
    """A category of many rare labels would have most of its rows among the others."""
    return values.dtype.kind != "O" or values.value_counts()[MOST_VALUES:].sum() < len(values) / 2


def _by_value(values: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
    """The commonest labels, or each of a few values, or else fifths that part no equal values."""
    known = values.dropna()
    if values.dtype.kind == "O":
        common = known.value_counts().index[:MOST_VALUES]
        yield from ((label, known.index[known == label].to_numpy()) for label in sorted(common))
        if len(rest := known.index[~known.isin(common)]):
            yield OTHERS, rest.to_numpy()
    else:
        few = known.nunique() <= MOST_VALUES
        keys = known if few else (known.rank(method="min") - 1) * PARTS // len(known)
        yield from ((_span(part), part.index.to_numpy()) for _, part in known.groupby(keys))
    if len(known) < len(values):
        yield GAP_LABEL, np.flatnonzero(values.isna())


def _span(values: pd.Series) -> str:
    """With a true minus sign, which no spreadsheet takes for the start of a formula."""
    ends = brief_labels(pd.Series([values.min(), values.max()]), digits=4).drop_duplicates()
    return " to ".join(ends.str.replace("^-", "−", regex=True))
