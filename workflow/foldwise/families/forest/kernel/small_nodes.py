"""The search of a small node, and most nodes are small.

Each row's value is tried as the edge of the left child, against every other row, in eight columns
at once. That needs no order and has no branch to mispredict.
"""

import numpy as np

from foldwise.families.forest.kernel.arrays import LANES, LEAST_GAP, SIZE_BITS, Scratch, Table
from foldwise.families.forest.kernel.compiling import kernel
from foldwise.families.forest.kernel.lanes import (
    Lanes,
    counting,
    lane_of,
    largest,
    load,
    pick,
    spread,
    store,
    to_int64,
    where,
)
from foldwise.families.forest.kernel.machine import advance
from foldwise.families.forest.kernel.nodes import (
    Cut,
    Node,
    cut_between,
    key_of,
    members_of,
    no_cut,
    turn_in,
)

_SIZE_MASK = (1 << SIZE_BITS) - 1
_INFINITY = np.float32(np.inf)


@kernel
def best_small_cut(
    table: Table, scratch: Scratch, node: Node, weight: int, leaf: int, drawn: int
) -> Cut:
    members = members_of(scratch, node)
    for i in range(node.size):
        scratch.running[i] = scratch.packed[members[i]]
    best, below, above = spread(0), spread(_INFINITY), spread(_INFINITY)
    for first in range(0, drawn, LANES):
        turns = counting() + first
        for i in range(node.size):
            values = advance(table.x, members[i] * table.columns)
            store(scratch.block, i * LANES, pick(values, advance(scratch.shuffled, first)))
        for i in range(node.size):
            edge = load(scratch.block, i * LANES)
            side, size, beyond = _rows_beyond(scratch, node.size, edge)
            # Among a column's equal gains the largest right child wins, as in a large node.
            keys = key_of(table, side, weight, turns) | size
            allowed = (size > leaf - 1) & (size < node.size - leaf + 1) & (turns < drawn)
            better = allowed & (beyond > edge + LEAST_GAP) & (keys > best)
            best = where(better, keys, best)
            below, above = where(better, edge, below), where(better, beyond, above)
    key = largest(best)
    if key == 0:
        return no_cut()
    turn = turn_in(table, key)
    lane, left_size = turn & LANES - 1, node.size - (key & _SIZE_MASK)
    column = scratch.shuffled[turn]
    return cut_between(column, left_size, lane_of(below, lane), lane_of(above, lane))


@kernel
def _rows_beyond(scratch: Scratch, rows: int, edge: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The packed sum, the number and the lowest value of the rows above `edge`."""
    side, size, lowest = spread(0), spread(np.int32(0)), spread(_INFINITY)
    for i in range(rows):
        values = load(scratch.block, i * LANES)
        beyond = values > edge
        side = where(beyond, side + scratch.running[i], side)
        size = where(beyond, size + 1, size)
        lowest = where(beyond, where(values < lowest, values, lowest), lowest)
    return side, to_int64(size), lowest
