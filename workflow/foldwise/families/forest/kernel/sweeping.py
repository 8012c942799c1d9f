"""Group the candidates, hand their trees to the kernel, and average."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from foldwise.families.forest.kernel.arrays import (
    MOST_CANDIDATES,
    Batch,
    Table,
    prepare_batch,
    prepare_scratch,
    prepare_table,
)
from foldwise.families.forest.kernel.parameters import Sampling, limits_of, sampling_of

# Trees are summed in fixed runs, so that rounding does not depend on the number of threads.
TREES_PER_RUN = 10


def sweep(
    candidates: list[dict[str, Any]],
    x_train: np.ndarray,
    y_train: np.ndarray,
    x_query: np.ndarray,
    seed: int,
    threads: int = 1,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Each candidate's predictions for `x_query`, a row per candidate.

    Every candidate must pass `covers`. The result is the same for any number of `threads`.
    As in scikit-learn, `weights` set the odds of a bootstrap, or without one weigh the rows.
    """
    table, centre, exponent = scaled_table(x_train, y_train, x_query, weights)
    predictions = np.empty((len(candidates), table.queries))
    for chosen, batch in batches(candidates, table, seed):
        predictions[chosen] = _mean_over_trees(table, batch, threads)
    return np.ldexp(predictions, exponent) + centre


def scaled_table(
    x_train: np.ndarray, y_train: np.ndarray, x_query: np.ndarray, weights: np.ndarray | None
) -> tuple[Table, float, int]:
    """With the centre and the power of two that were taken out of the target."""
    y = np.asarray(y_train, np.float64)
    if y.shape != x_train.shape[:1] or x_query.shape[1:] != x_train.shape[1:]:
        raise ValueError(f"Shapes do not match: {x_train.shape}, {y.shape}, {x_query.shape}.")
    if not (x_train.size and np.isfinite(x_train).all() and np.isfinite(y).all()):
        # The kernel checks no index, and a NaN would send rows outside their node.
        raise ValueError("The training data must be finite, and not empty.")
    # A power of two loses no digit, and keeps the squares of any target in range.
    centre = np.quantile(y, 0.5, method="lower")
    exponent = np.frexp(np.abs(y - centre).max())[1]
    table = prepare_table(x_train, np.ldexp(y - centre, -exponent), x_query, weights)
    return table, centre, exponent


def run_kernel(*arguments: Any) -> None:
    """`grow_trees`. Only this needs numba."""
    from foldwise.families.forest.kernel.compiling import compiled
    from foldwise.families.forest.kernel.growing import grow_trees

    compiled(grow_trees, arguments)(*arguments)


def batches(
    candidates: list[dict[str, Any]], table: Table, seed: int
) -> Iterator[tuple[list[int], Batch]]:
    limits = [limits_of(params, table.rows, table.columns) for params in candidates]
    groups: dict[Sampling, list[int]] = defaultdict(list)
    for index in sorted(range(len(candidates)), key=limits.__getitem__):
        groups[sampling_of(candidates[index], table.rows, seed)].append(index)
    for sampling, group in groups.items():
        for start in range(0, len(group), MOST_CANDIDATES):
            chosen = group[start : start + MOST_CANDIDATES]
            yield chosen, prepare_batch(table, [limits[index] for index in chosen], *sampling)


def _mean_over_trees(table: Table, batch: Batch, threads: int) -> np.ndarray:
    trees = int(batch.trees.max())
    own = threading.local()

    def run(first: int) -> np.ndarray:
        if not hasattr(own, "scratch"):
            own.scratch = prepare_scratch(table, batch)
        sums = np.zeros((table.queries, batch.candidates))
        run_kernel(table, batch, own.scratch, sums, first, min(first + TREES_PER_RUN, trees))
        return sums

    with ThreadPoolExecutor(threads) as pool:
        spread = pool.map if threads > 1 else map
        total = sum(spread(run, range(0, trees, TREES_PER_RUN)))
    return (total / batch.trees).T
