"""The search of a large node.

Every column is scanned once into `best`, which holds the best key for each size of the left
child. Any `min_samples_leaf` is then a range of that one array.
"""

from foldwise.families.forest.kernel.arrays import (
    LANES,
    LEAST_GAP,
    TWO_VALUED,
    Batch,
    Pointer,
    Scratch,
    Table,
)
from foldwise.families.forest.kernel.compiling import kernel
from foldwise.families.forest.kernel.lanes import counting, largest, load, spread, store, where
from foldwise.families.forest.kernel.nodes import (
    Cut,
    Node,
    cut_between,
    key_of,
    members_of,
    no_cut,
    turn_in,
)
from foldwise.families.forest.kernel.orders import order_of, row_in, value_in


@kernel
def begin_scans(table: Table, batch: Batch, scratch: Scratch, node: Node) -> None:
    for size in range(node.size + 1):
        scratch.best[size] = 0
    if batch.tallies:
        _tally_rare_values(table, scratch, node)


@kernel
def scan_column(
    table: Table, batch: Batch, scratch: Scratch, node: Node, weight: int, leaf: int, turn: int
) -> None:
    """Enter the cuts of the column drawn at `turn` that leave `leaf` rows or more on each side."""
    column = scratch.shuffled[turn]
    slot = table.slot[column]
    if slot != TWO_VALUED:
        order = order_of(table, batch, scratch, node, slot)
        _scan_order(table, scratch, order, leaf, node.size - leaf, weight, turn)
    elif table.highest[column] > table.lowest[column] + LEAST_GAP:
        if batch.tallies:
            side, size = scratch.tally[2 * column], scratch.tally[2 * column + 1]
            size = size if table.rare_is_low[column] else node.size - size
        else:
            side, size = _sum_low_values(table, scratch, node, column)
        # A constant column lands at either end of `best`, where no one looks.
        scratch.best[size] = max(scratch.best[size], key_of(table, side, weight, turn))


@kernel
def best_scanned_cut(table: Table, batch: Batch, scratch: Scratch, node: Node, leaf: int) -> Cut:
    key, size = _first_largest(scratch.best, leaf, node.size - leaf)
    if key == 0:
        return no_cut()
    column = scratch.shuffled[turn_in(table, key)]
    if table.slot[column] == TWO_VALUED:
        return cut_between(column, size, table.lowest[column], table.highest[column])
    order = order_of(table, batch, scratch, node, table.slot[column])
    return cut_between(column, size, value_in(order[size - 1]), value_in(order[size]))


@kernel
def _scan_order(
    table: Table, scratch: Scratch, order: Pointer, first: int, last: int, weight: int, turn: int
) -> None:
    total = 0
    for i in range(last):
        total += scratch.packed[row_in(order[i])]
        scratch.running[i] = total
    # The last lanes run past `last`, into sizes that no one looks at.
    size = first
    while size <= last:
        keys = key_of(table, load(scratch.running, size - 1), weight, turn)
        apart = value_in(load(order, size)) > value_in(load(order, size - 1)) + LEAST_GAP
        best = load(scratch.best, size)
        store(scratch.best, size, where(apart & (keys > best), keys, best))
        size += LANES


@kernel
def _tally_rare_values(table: Table, scratch: Scratch, node: Node) -> None:
    """Sum and count the rarer side of every two-valued column. One-hot rows have few such."""
    members = members_of(scratch, node)
    for i in range(2 * table.columns):
        scratch.tally[i] = 0
    for i in range(node.size):
        row = members[i]
        packed = scratch.packed[row]
        for place in range(table.rare_start[row], table.rare_start[row + 1]):
            column = table.rare_columns[place]
            scratch.tally[2 * column] += packed
            scratch.tally[2 * column + 1] += 1


@kernel
def _sum_low_values(table: Table, scratch: Scratch, node: Node, column: int) -> tuple[int, int]:
    members = members_of(scratch, node)
    side, size = 0, 0
    for i in range(node.size):
        row = members[i]
        is_low = table.x[row * table.columns + column] == table.lowest[column]
        side += scratch.packed[row] * is_low
        size += is_low
    return side, size


@kernel
def _first_largest(keys: Pointer, first: int, last: int) -> tuple[int, int]:
    """The largest key from `first` to `last`, and the first place that holds it."""
    best, places = spread(0), spread(0)
    start = first
    while start <= last:
        here, found = counting() + start, load(keys, start)
        better = (found > best) & (here < last + 1)
        best, places = where(better, found, best), where(better, here, places)
        start += LANES
    key = largest(best)
    return key, last - largest(where(best == key, spread(last) - places, 0))
