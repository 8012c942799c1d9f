"""Each column's part of a prediction: Shapley values against a fixed background of training rows.

A row is reached from each background row one column at a time, in a seeded order and its reverse.
The parts always sum to the prediction, and are exact unless three or more columns interact.
"""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from foldwise.errors import InputError
from foldwise.evaluation.showing import OTHERS, PLOTTED_ROWS, shown_rows
from foldwise.features.slots import as_numbers
from foldwise.splitting.split import Split
from foldwise.splitting.weights import mean_of

Predict = Callable[[pd.DataFrame], np.ndarray]
PREDICTIONS_PER_ROW = 300
FEWEST_BACKGROUND_ROWS, MOST_BACKGROUND_ROWS = 8, 100
MOST_PREDICTIONS = 30_000_000
CHUNK_CELLS = 2_000_000
BALANCED_LABELS = 10


def reasons_for(
    rows: pd.DataFrame, split: Split, predict: Predict, pooled: Sequence[str] = ()
) -> tuple[float, pd.DataFrame]:
    """The baseline, and a part for each of the rows' columns. The `pooled` ones share one."""
    pool_name = OTHERS + " " * max(map(len, rows), default=0) * (OTHERS in rows)
    player_of = {name: pool_name if name in pooled else name for name in rows}
    players = pd.Index(list(dict.fromkeys(player_of.values())), dtype="str")
    steps = max(len(players) - 1, 0)
    size = PREDICTIONS_PER_ROW // max(2 * steps, 1)
    background = background_of(split, list(rows), size)
    per_row = max(2 * len(background) * steps, 1)
    if len(rows) * per_row > MOST_PREDICTIONS:
        raise InputError(
            f"with {len(players):,} columns, reasons are given for at most "
            f"{MOST_PREDICTIONS // per_row:,} rows at a time, and these are {len(rows):,}."
        )
    starts, ends = predict(background), predict(rows)
    random = np.random.RandomState(0)
    turns = np.array([random.permutation(len(players)) for _ in starts])
    turns, origins = np.vstack([turns, steps - turns]), np.tile(np.arange(len(starts)), 2)

    parts = np.zeros((len(rows), len(players)))
    chunk = max(CHUNK_CELLS // (per_row * max(rows.shape[1], 1)), 1)
    for first in range(0, len(rows) if len(players) else 0, chunk):
        own = slice(first, first + chunk)
        pool, mixed = pd.concat([background, rows[own]]), {}
        goals = np.arange(len(starts), len(pool))[:, None, None]
        for name, player in player_of.items():
            taken = turns[:, [players.get_loc(player)]] <= np.arange(steps)
            mixed[name] = pool[name].array.take(np.where(taken, goals, origins[:, None]).ravel())
        paths = np.empty((len(goals), len(turns), steps + 2))
        paths[..., 0], paths[..., -1] = starts[origins], ends[own, None]
        if steps:
            paths[..., 1:-1] = predict(pd.DataFrame(mixed)).reshape(len(goals), len(turns), steps)
        parts[own] = np.take_along_axis(np.diff(paths), turns[None], axis=2).mean(axis=1)
    parts[np.abs(parts) < 1e-13 * (np.abs(ends)[:, None] + np.abs(starts).max())] = 0  # rounding
    return float(starts.mean()), pd.DataFrame(parts, rows.index, players)


def background_of(split: Split, columns: list[str], size: int) -> pd.DataFrame:
    """Few rows must stand for all, so they are picked to match the means and the spreads."""
    rows = shown_rows(split.train, PLOTTED_ROWS)
    size, weights = (
        min(max(size, FEWEST_BACKGROUND_ROWS), MOST_BACKGROUND_ROWS),
        split.weights_of(rows),
    )
    if len(rows) <= size and weights is None:
        return rows[columns]
    target = _traits(rows[split.roles.target]) * len(columns) ** 0.5  # as weighty as all the rest
    traits = np.vstack([target, *(_traits(rows[name]) for name in columns)]).T
    traits -= mean_of(traits, weights, axis=0)
    lengths = np.square(traits).sum(axis=1)
    picked = np.random.RandomState(0).choice(len(rows), size, replace=size > len(rows))
    for place in [*range(size)] * 2:
        rest = traits[picked].sum(axis=0) - traits[picked[place]]
        picked[place] = np.argmin(2 * (traits @ rest) + lengths)
    return rows[columns].take(picked)


def _traits(values: pd.Series) -> np.ndarray:
    if values.dtype.kind == "O":
        codes = values.value_counts().index[:BALANCED_LABELS].get_indexer(values)
        return 2.0 * (codes == np.arange(codes.max() + 1)[:, None])
    numbers = np.ma.masked_invalid(as_numbers(values))
    scores = np.ma.filled(numbers.anom() / numbers.std(), 0)
    return np.array([scores, np.abs(scores), np.ma.getmaskarray(numbers)])
