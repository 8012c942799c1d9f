"""Rows that are all but copies: rounded, jittered or measured twice."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise.splitting.closeness import link_lengths, linked, patch, standardized, tight_radius
from foldwise.splitting.copies import copy_sets, count_copies

MOST_AXES = 16
PATCH_COLUMNS = 4
FARTHEST = 0.15  # standard deviations, in a typical column
FEWEST_SETS = 15
FEWEST, LEAST_SHARE = 8, 0.03  # fewer near-copies change no score
PLAINLY_ALIKE = 0.02  # of a short link, for a pair that is worth a note
SAME_TARGET, SIMILAR_TARGET = 0.02, 0.1  # standard deviations within a set
LARGEST_SET = 0.1  # of the rows


@dataclass(frozen=True)
class NearCopies:
    """`sets` numbers the rows, where there are enough near-copies to keep together.

    They are `doubtful` if their targets differ enough for repeated trials of one thing.
    """

    count: int = 0
    sets: np.ndarray | None = None
    doubtful: bool = False


def find_near_copies(rows: pd.DataFrame, target: str, seed: int) -> NearCopies:
    """Among rows of which no two are equal."""
    measured = [
        name for name, column in rows.items() if column.dtype.kind != "O" and name != target
    ]
    if not measured or len(rows) < 2 * FEWEST_SETS:
        return NearCopies()
    around = np.column_stack([_as_axis(rows[name]) for name in measured[:PATCH_COLUMNS]])
    some = rows.take(searched := patch(np.nan_to_num(around)))
    space = _Space(rows, seed)
    lengths = link_lengths(space.points(searched))
    radius = tight_radius(lengths, FEWEST_SETS, FARTHEST * rows.shape[1] ** 0.5)
    if not radius:
        return NearCopies()
    count = int((lengths <= radius).sum())
    # Where the features alone come as close by chance, the rows are replicates or merely dense.
    by_chance = link_lengths(space.points(searched, shuffled_without=target)) <= radius
    finest = max(some[name].nunique() for name in measured)
    if 2 * by_chance.sum() >= count or 2 * finest < len(some) - count:
        return NearCopies()
    if count < max(FEWEST, LEAST_SHARE * len(some)):
        return NearCopies(int((lengths <= PLAINLY_ALIKE * lengths[count + len(some) // 20]).sum()))
    sets = linked(space.points(np.arange(len(rows))), radius)
    if np.bincount(sets).max() > LARGEST_SET * len(rows):  # a dense part has run together
        return NearCopies()
    count, within = len(rows) - int(sets.max()) - 1, pd.Series(_as_axis(rows[target])).groupby(sets)
    doubtful = (spread := np.sqrt(within.var().mean())) > SAME_TARGET
    if spread > SIMILAR_TARGET or (doubtful and _are_trials(rows.drop(columns=target), count)):
        return NearCopies()
    return NearCopies(count, sets, bool(doubtful))


def _are_trials(features: pd.DataFrame, count: int) -> bool:
    """Whether the sets are just the rows of one setting, or of one label, such as a product."""
    labels = features.select_dtypes("str").nunique()
    replicates = count_copies(copy_sets(features)) >= 0.9 * count
    return replicates or bool((labels >= 0.8 * (len(features) - count)).any())


def _as_axis(column: pd.Series) -> np.ndarray:
    values = (column - column.min()).dt.total_seconds() if column.dtype.kind == "M" else column
    return standardized(values.to_numpy(float))


@dataclass(frozen=True)
class _Space:
    """A random projection, which keeps distances. Two labels lie as far apart as two numbers do."""

    rows: pd.DataFrame
    seed: int

    def points(self, chosen: np.ndarray, shuffled_without: str | None = None) -> np.ndarray:
        random, points = np.random.RandomState(self.seed), np.zeros((len(chosen), MOST_AXES))
        axes = np.linalg.qr(random.normal(size=(max(self.rows.shape[1], MOST_AXES), MOST_AXES)))[0]
        axes *= (len(axes) / MOST_AXES) ** 0.5
        shuffling = np.random.RandomState(self.seed + 1)
        for axis, (name, column) in zip(axes, self.rows.items(), strict=False):
            if name == shuffled_without:
                continue
            taken = shuffling.permutation(chosen) if shuffled_without else chosen
            if column.dtype.kind == "O":
                codes, labels = pd.factorize(column.take(taken), use_na_sentinel=False)
                points += random.normal(0, MOST_AXES**-0.5, (len(labels), MOST_AXES))[codes]
            else:
                points += np.outer(np.nan_to_num(_as_axis(column)[taken], nan=10), axis)
        return points
