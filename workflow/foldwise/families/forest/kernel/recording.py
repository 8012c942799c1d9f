"""Grow one candidate's forest and keep its trees."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from foldwise.families.forest.kernel.arrays import RECORDED, prepare_scratch
from foldwise.families.forest.kernel.sweeping import batches, run_kernel, scaled_table


def grow(
    params: dict[str, Any], x: np.ndarray, y: np.ndarray, weights: np.ndarray | None, threads: int
) -> Iterator[dict[str, np.ndarray]]:
    """The trees whose predictions `sweep` averages. Each has its nodes in preorder, by field."""
    table, centre, exponent = scaled_table(x, y, x[:0], weights)
    [(_, batch)] = batches([params], table, seed=0)
    batch, own = batch._replace(records=True), threading.local()

    def tree(number: int) -> dict[str, np.ndarray]:
        if not hasattr(own, "scratch"):
            own.scratch = prepare_scratch(table, batch)
        records = own.scratch.records
        records[0] = 0
        run_kernel(table, batch, own.scratch, np.zeros((0, 1)), number, number + 1)
        nodes = _linked(records[1:].reshape(-1, len(RECORDED))[: int(records[0])])
        nodes["mean"] = np.ldexp(nodes["mean"], exponent) + centre
        nodes["variance"] = np.ldexp(nodes["variance"].clip(0), 2 * exponent)
        return nodes

    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(tree, range(batch.trees[0]))


def _linked(records: np.ndarray) -> dict[str, np.ndarray]:
    """A node holds a range of its parent's rows, so its first row and its depth identify it."""
    nodes = dict(zip(RECORDED, records.T, strict=True))
    levels = nodes["depth"].max() + 2
    order = np.argsort(nodes["start"] * levels + nodes["depth"])
    nodes = {name: values[order] for name, values in nodes.items()}
    places = nodes["start"] * levels + nodes["depth"]
    right = np.searchsorted(places, places + nodes["left_size"] * levels + 1)
    return nodes | {"left": np.arange(len(places)) + 1, "right": right}
