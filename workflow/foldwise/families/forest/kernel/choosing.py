"""Each candidate's cut of a node. Candidates that agree go on together."""

from foldwise.families.forest.kernel.arrays import LEAST_GAP, Batch, Pointer, Scratch, Table
from foldwise.families.forest.kernel.compiling import kernel
from foldwise.families.forest.kernel.draws import draw_columns, return_columns
from foldwise.families.forest.kernel.large_nodes import begin_scans, best_scanned_cut, scan_column
from foldwise.families.forest.kernel.machine import advance, lowest_bit
from foldwise.families.forest.kernel.nodes import NO_COLUMN, Cut, Node, Task, members_of, no_cut
from foldwise.families.forest.kernel.small_nodes import best_small_cut


@kernel
def choose_cuts(
    table: Table,
    batch: Batch,
    scratch: Scratch,
    node: Node,
    weight: int,
    candidates: int,
    forks: Pointer,
) -> int:
    """Write a task to `forks` for each cut that some candidate makes, and return their number.

    All candidates read the same shuffle of the columns, each as far as its `max_features`.
    """
    is_small = node.size <= batch.small
    least_leaf = _least_leaf(batch, candidates)
    if not is_small:
        begin_scans(table, batch, scratch, node)
    needed = _draw_until_varied(table, scratch, node)
    drawn, scanned, count = needed, 0, 0
    cut, cut_leaf = no_cut(), 0
    while candidates:
        candidate = lowest_bit(candidates)
        candidates &= candidates - 1
        leaf = batch.leaf[candidate]
        # All cuts of two rows are equally good, so the first wins.
        wanted = needed if node.size == 2 else max(batch.features[candidate], needed)
        # The last cut stands if it was the best of the same columns under a looser limit.
        if wanted > scanned or leaf < cut_leaf or not _allows(node, cut, leaf):
            drawn = draw_columns(table, scratch, node.seed, drawn, wanted)
            if is_small:
                cut = best_small_cut(table, scratch, node, weight, leaf, wanted)
            else:
                for turn in range(scanned, wanted):
                    scan_column(table, batch, scratch, node, weight, least_leaf, turn)
                cut = best_scanned_cut(table, batch, scratch, node, leaf)
            scanned, cut_leaf = wanted, leaf
        if cut.column != NO_COLUMN:
            count = _join_fork(forks, count, Task(node, 1 << candidate, cut))
    return_columns(scratch, drawn)
    return count


@kernel
def _least_leaf(batch: Batch, candidates: int) -> int:
    least = batch.leaf[lowest_bit(candidates)]
    while candidates:
        least = min(least, batch.leaf[lowest_bit(candidates)])
        candidates &= candidates - 1
    return least


@kernel
def _allows(node: Node, cut: Cut, leaf: int) -> bool:
    return cut.column == NO_COLUMN or leaf <= min(cut.left_size, node.size - cut.left_size)


@kernel
def _draw_until_varied(table: Table, scratch: Scratch, node: Node) -> int:
    """Like scikit-learn, draw past `max_features` while every column so far is constant."""
    for turn in range(table.columns):
        draw_columns(table, scratch, node.seed, turn, turn + 1)
        if _varies(table, scratch, node, scratch.shuffled[turn]):
            return turn + 1
    return table.columns


@kernel
def _varies(table: Table, scratch: Scratch, node: Node, column: int) -> bool:
    members, values = members_of(scratch, node), advance(table.x, column)
    lowest = highest = values[members[0] * table.columns]
    for i in range(1, node.size):
        value = values[members[i] * table.columns]
        lowest, highest = min(lowest, value), max(highest, value)
        if highest > lowest + LEAST_GAP:
            return True
    return False


@kernel
def _join_fork(forks: Pointer, count: int, task: Task) -> int:
    for i in range(count):
        cut = forks[i].cut
        if cut.column == task.cut.column and cut.left_size == task.cut.left_size:
            forks[i] = Task(task.node, forks[i].candidates | task.candidates, cut)
            return count
    forks[count] = task
    return count + 1
