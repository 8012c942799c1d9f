"""Deal rows to the test set, the folds and the blocks, keeping each unit whole."""

import heapq
from collections.abc import Iterator
from math import ceil

import numpy as np
import pandas as pd

from foldwise.config.splitting import CrossValidation, SplitSettings
from foldwise.errors import InputError
from foldwise.splitting.folds import NEVER_VALIDATED, Folds

MANY_ROWS, MANY_CELLS = 10_000, 2_000_000  # in training, from which five folds will do
MAX_BLOCKS = 1000
MAX_BLOCKS_IN_TIME = 50  # neighbours in time err alike, so blocks must be long
MIN_TRAINING_ROWS = 4
MIN_FOLD_TRAINING_ROWS = 2
MIN_HORIZON_TEST_ROWS = 20
MAX_HORIZONS = 50
HORIZON_WORK = 100_000  # folds times rows, which is the work of ten folds on 10,000


def hold_out(
    units: np.ndarray, settings: SplitSettings, cv: CrossValidation
) -> tuple[np.ndarray, np.ndarray]:
    """Training and test positions. With a unit per row this is `train_test_split`."""
    if settings.time:
        order = np.argsort(units, kind="stable")[::-1]
    else:
        order = np.random.RandomState(settings.seed).permutation(len(units))
    turn = _turns(units[order], settings)
    held = np.isin(turn, _test_turns(np.bincount(turn), settings, cv))
    train, test = order[~held], order[held]
    return (train[::-1], test[::-1]) if settings.time else (train, test)


def _turns(units: np.ndarray, settings: SplitSettings) -> np.ndarray:
    """Number the units in the order in which they join the test set."""
    turn = pd.factorize(units)[0]
    if settings.time or turn.max() + 1 == len(turn):
        return turn
    # A large unit tends to appear first among shuffled rows; it must be no likelier to be held.
    return np.random.RandomState(settings.seed).permutation(turn.max() + 1)[turn]


def _test_turns(sizes: np.ndarray, settings: SplitSettings, cv: CrossValidation) -> np.ndarray:
    if not settings.test_size or len(sizes) == 1:
        return np.arange(0)
    wanted = ceil(settings.test_size * sizes.sum())
    if horizon := settings.horizon:
        times = int(np.searchsorted(np.cumsum(sizes), MIN_HORIZON_TEST_ROWS)) + 1
        return np.arange(ceil(times / horizon) * horizon)
    if settings.time:
        taken, least = np.arange(np.abs(np.cumsum(sizes) - wanted).argmin() + 1), 0
    else:
        taken, least = _filling(sizes, wanted), int(sizes.argmin())
        # Beside one large group, all the small ones would go, and leave none to validate on.
        folds = 2 if cv.folds == "loo" else cv.folds or usual_folds(sizes.sum() - wanted)
        if len(sizes) - len(taken) < folds:
            taken = taken[: ceil(max(settings.test_size, 0.5) * len(sizes))]
    while len(taken) and not _leaves_folds(np.delete(sizes, taken), settings):
        taken = taken[: min(len(taken) - 1, len(sizes) - 3)]
    return taken if len(taken) else np.array([least])


def _filling(sizes: np.ndarray, wanted: int) -> np.ndarray:
    """The units that in turn bring the test set closer to its size."""
    taken = []
    for unit, size in enumerate(sizes.tolist()):
        if wanted <= 0:
            break
        if size < 2 * wanted:
            taken.append(unit)
            wanted -= size
    return np.array(taken, dtype=int)


def _leaves_folds(sizes: np.ndarray, settings: SplitSettings) -> bool:
    """Whether units of these sizes, the latest first, can make two folds."""
    trained = sizes[2:].sum() if settings.time else sizes.sum() - sizes.max(initial=0)
    return bool(trained >= MIN_FOLD_TRAINING_ROWS and sizes.sum() >= MIN_TRAINING_ROWS)


def assign_folds(
    units: np.ndarray, settings: SplitSettings, cv: CrossValidation, columns: int = 1
) -> Folds:
    """Folds over training rows with these units. With a unit per row this is `KFold`."""
    units = pd.factorize(units)[0]
    count = int(units.max(initial=-1)) + 1
    if settings.horizon:
        dealings = iter([(units, _horizons(units, count, settings.horizon, cv))])
    elif len(units) < MIN_TRAINING_ROWS:
        raise InputError(f"too few rows: {len(units)} to train on, and a study needs 4.", "data")
    else:
        counts = _fold_counts(len(units), count, usual_folds(len(units), columns), settings, cv)
        dealings = _dealings(units, counts, settings, cv)
    for units, labels in dealings:
        folds = Folds(labels, units, units, bool(settings.time), cv.folds == "loo")
        if folds.fewest_training_rows >= MIN_FOLD_TRAINING_ROWS:
            return Folds(labels, units, _blocks(folds), folds.in_time, folds.leave_one_out)
    raise InputError(
        "too few rows: one of the folds would train on a single row. "
        "Lower cv.folds or split.test_size.",
        "cv.folds",
    )


def usual_folds(rows: int, columns: int = 1) -> int:
    return 5 if rows >= MANY_ROWS or rows * columns >= MANY_CELLS else 10


def _fold_counts(
    rows: int, units: int, usual: int, settings: SplitSettings, cv: CrossValidation
) -> range:
    """The numbers of folds to try in turn. Only the default gives way to a small table."""
    most = units - bool(settings.time)
    folds = units if cv.folds == "loo" else cv.folds or min(usual, most)
    if not 2 <= folds <= most:
        kind = "distinct times" if settings.time else "groups" if settings.group else "rows"
        kind = "places" if settings.near else kind
        keys = ["cv.folds"] * (most >= 2) + ["split.test_size"] * bool(settings.test_size)
        way_out = f" Lower {' or '.join(keys)}." if keys else ""
        raise InputError(
            f"too few {kind} for {max(folds, 2)} folds: the training set has {units}"
            f"{' distinct ones' if kind == 'rows' and units < rows else ''} and needs "
            f"{max(folds, 2) + bool(settings.time)}.{way_out}",
            "cv.folds" if most >= 2 else "split",
        )
    return range(folds, folds - 1 if cv.folds else 1, -1)


def _dealings(
    units: np.ndarray, counts: range, settings: SplitSettings, cv: CrossValidation
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Units and labels: the usual way first, then those that a few uneven units may need."""
    sizes, random = np.bincount(units), np.random.RandomState(settings.seed)
    if cv.folds == "loo":
        yield units, units[None]
    elif settings.time:
        for folds in counts:
            yield units, _runs(sizes, folds + 1)[None, units] + NEVER_VALIDATED
        yield units, _latest(units, len(sizes), counts[-1], 1)
    else:
        if len(sizes) < len(units):
            units = random.permutation(len(sizes))[units]
        turns = [units, *(random.permutation(len(sizes))[units] for _ in range(cv.repeats - 1))]
        yield units, np.array([_deal(np.bincount(turn), counts[0])[turn] for turn in turns])
        largest_first = [
            np.argsort(np.argsort(-np.bincount(one), kind="stable"))[one] for one in turns
        ]
        yield units, np.array([_deal(np.bincount(one), counts[0])[one] for one in largest_first])


def _horizons(times: np.ndarray, count: int, horizon: int, cv: CrossValidation) -> np.ndarray:
    if (possible := count // 2 // horizon) < 2:
        raise InputError(
            f"too few times for a horizon of {horizon:,}. Two folds of that length, after half of "
            f"the training times, need {4 * horizon:,} of them, and the test set leaves {count:,}. "
            "Lower it, or set split.test_size to 0.",
            "split.horizon",
        )
    affordable = np.clip(HORIZON_WORK // len(times), usual_folds(len(times)), MAX_HORIZONS)
    return _latest(times, count, min(possible, int(cv.folds or affordable)), horizon)


def _latest(times: np.ndarray, count: int, folds: int, length: int) -> np.ndarray:
    """Labels for so many folds, each of so many distinct times, that end with the last."""
    return np.maximum(folds - 1 - (count - 1 - times) // length, NEVER_VALIDATED)[None]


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


def _blocks(folds: Folds) -> np.ndarray:
    """Blocks follow the folds, so that each fold reports on only a few of them."""
    labels, blocks = folds.labels[0], np.zeros(len(folds.units), dtype=int)
    scored = labels != NEVER_VALIDATED
    position = np.unique((labels * len(labels) + folds.units)[scored], return_inverse=True)[1]
    sizes, limit = np.bincount(position), MAX_BLOCKS_IN_TIME if folds.in_time else MAX_BLOCKS
    blocks[scored] = _runs(sizes, min(limit, len(sizes)))[position]
    return blocks
