"""Deal rows to the test set, the folds and the blocks, keeping each unit whole."""

import heapq
from math import ceil

import numpy as np
import pandas as pd

from foldwise.config.settings import CrossValidation, SplitSettings
from foldwise.errors import InputError
from foldwise.splitting.folds import NEVER_VALIDATED, Folds

FIVE_FOLDS_FROM_ROWS = 10_000
MAX_BLOCKS = 1000
MAX_BLOCKS_IN_TIME = 50  # neighbours in time err alike, so blocks must be long
MIN_TRAINING_ROWS = 4


def hold_out(units: np.ndarray, settings: SplitSettings) -> tuple[np.ndarray, np.ndarray]:
    """Training and test positions. With a unit per row this is `train_test_split`."""
    if settings.time:
        order = np.argsort(units, kind="stable")[::-1]
    else:
        order = np.random.RandomState(settings.seed).permutation(len(units))
    if not settings.test_size:
        held = np.zeros(len(units), dtype=bool)
    else:
        turn, wanted = _turns(units[order], settings), ceil(settings.test_size * len(units))
        sizes = np.bincount(turn)
        if settings.time:
            held = turn <= np.abs(np.cumsum(sizes) - wanted).argmin()
        else:
            held = np.isin(turn, _filling(sizes, wanted))
    train, test = order[~held], order[held]
    return (train[::-1], test[::-1]) if settings.time else (train, test)


def _filling(sizes: np.ndarray, wanted: int) -> list[int]:
    """The units that in turn bring the test set closer to its size; the smallest if none does."""
    taken = []
    for unit, size in enumerate(sizes.tolist()):
        if wanted <= 0:
            break
        if size < 2 * wanted:
            taken.append(unit)
            wanted -= size
    return taken or [int(sizes.argmin())]


def _turns(units: np.ndarray, settings: SplitSettings) -> np.ndarray:
    """Number the units in the order in which they join the test set."""
    turn = pd.factorize(units)[0]
    if settings.time or turn.max() + 1 == len(turn):
        return turn
    # A large unit tends to appear first among shuffled rows; it must be no likelier to be held.
    return np.random.RandomState(settings.seed).permutation(turn.max() + 1)[turn]


def assign_folds(units: np.ndarray, settings: SplitSettings, cv: CrossValidation) -> Folds:
    """Folds over training rows with these units. With a unit per row this is `KFold`."""
    units = pd.factorize(units)[0]
    count = int(units.max(initial=-1)) + 1
    usual = 5 if len(units) >= FIVE_FOLDS_FROM_ROWS else 10
    folds = count if cv.folds == "loo" else cv.folds or usual
    _require_enough(len(units), count, folds, settings)
    random = np.random.RandomState(settings.seed)
    if settings.time:
        labels = _runs(np.bincount(units), folds + 1)[None, units] + NEVER_VALIDATED
    elif cv.folds == "loo":
        labels = units[None]
    else:
        if count < len(units):
            units = random.permutation(count)[units]
        shuffles = [units, *(random.permutation(count)[units] for _ in range(cv.repeats - 1))]
        labels = np.array([_deal(np.bincount(turn), folds)[turn] for turn in shuffles])
    limit = MAX_BLOCKS_IN_TIME if settings.time else MAX_BLOCKS
    blocks = _blocks(units, labels[0], min(limit, count))
    assigned = Folds(labels, units, blocks, bool(settings.time), cv.folds == "loo")
    fewest = len(assigned.train(0 if settings.time else int(np.bincount(labels[0]).argmax())))
    if fewest < 2:
        raise InputError(
            f"too few rows for {folds} folds: one of them would train on a single row. "
            "Lower cv.folds or split.test_size.",
            "cv.folds",
        )
    return assigned


def _require_enough(rows: int, units: int, folds: int, settings: SplitSettings) -> None:
    needed = max(folds, 2) + bool(settings.time)
    if rows < MIN_TRAINING_ROWS:
        raise InputError(f"too few rows: {rows} to train on, and a study needs 4.", "data")
    if units < needed:
        kind = "distinct times" if settings.time else "groups" if settings.group else "rows"
        raise InputError(
            f"too few {kind} for {folds} folds: the training set has {units}"
            f"{' distinct ones' if kind == 'rows' and units < rows else ''} and needs {needed}. "
            "Lower cv.folds or split.test_size.",
            "cv.folds",
        )


def _deal(sizes: np.ndarray, folds: int) -> np.ndarray:
    """A fold for each unit: runs of single rows, or else each unit to the lightest fold."""
    if sizes.max() == 1:
        runs = np.array_split(sizes, folds)
        return np.repeat(np.arange(folds), [len(run) for run in runs])
    loads = [(0, fold) for fold in range(folds)]
    labels = []
    for size in sizes.tolist():
        load, fold = loads[0]
        heapq.heapreplace(loads, (load + size, fold))
        labels.append(fold)
    return np.array(labels)


def _runs(sizes: np.ndarray, count: int) -> np.ndarray:
    """Cut units, in their order, into `count` runs of about equal rows, none empty."""
    even = np.searchsorted(np.cumsum(sizes), sizes.sum() * np.arange(count) / count, side="right")
    steps = np.arange(count)
    starts = np.minimum(np.maximum.accumulate(even - steps), len(sizes) - count) + steps
    return np.searchsorted(starts, np.arange(len(sizes)), side="right") - 1


def _blocks(units: np.ndarray, labels: np.ndarray, count: int) -> np.ndarray:
    """Blocks follow the folds, so that each fold reports on only a few of them."""
    position = np.unique(labels * len(units) + units, return_inverse=True)[1]
    return _runs(np.bincount(position), count)[position]
