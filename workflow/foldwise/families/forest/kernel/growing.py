"""Grow each tree for all candidates at once, depth first, and predict on the way down."""

import numpy as np

from foldwise.families.forest.kernel.arrays import RECORDED, Batch, Pointer, Scratch, Table
from foldwise.families.forest.kernel.choosing import choose_cuts
from foldwise.families.forest.kernel.compiling import kernel
from foldwise.families.forest.kernel.draws import LEFT, RIGHT, draw_rows, random_word
from foldwise.families.forest.kernel.machine import (
    advance,
    bit_count,
    holding,
    lowest_bit,
    pointer_to,
    with_pointers,
)
from foldwise.families.forest.kernel.nodes import (
    NO_COLUMN,
    Cut,
    Moments,
    Node,
    Task,
    moments_of,
    no_cut,
    pack_rows,
)
from foldwise.families.forest.kernel.orders import (
    divide_members,
    divide_orders,
    divide_queries,
    kept_order,
    sort_rows,
)

FIELDS = len(RECORDED)


def grow_trees(
    fold: Table, settings: Batch, memory: Scratch, sums: np.ndarray, first: int, stop: int
) -> None:
    """Add the predictions of trees `first` to `stop` to `sums`, a row per query."""
    table, batch, scratch = with_pointers(fold), with_pointers(settings), with_pointers(memory)
    for tree in range(first, stop):
        root = _plant(table, batch, scratch, tree)
        pending = holding(scratch.pending, root)
        pending[0], waiting = root, 1
        while waiting:
            waiting -= 1
            task, tasks = pending[waiting], advance(pending, waiting)
            if task.cut.column == NO_COLUMN:
                waiting += _search(table, batch, scratch, task, tasks, pointer_to(sums))
            else:
                # Other forks of the same node wait just below, and still need its rows.
                is_last = waiting == 0 or not _same_node(pending[waiting - 1].node, task.node)
                waiting += _divide(table, batch, scratch, task, tasks, is_last)


@kernel
def _plant(table: Table, batch: Batch, scratch: Scratch, tree: int) -> Task:
    seed = random_word(random_word(batch.seed, 0), tree)
    size = draw_rows(table, batch, scratch, seed)
    root = Node(0, size, 0, table.queries, 0, 1, 2, 0, seed)
    for query in range(table.queries):
        scratch.asked[query] = query
    if size > batch.small:
        for slot in range(batch.kept_orders):
            sort_rows(table, scratch, root, slot, kept_order(batch, scratch, 0, slot, 0))
    candidates = 0
    for candidate in range(batch.candidates):
        candidates |= (tree < batch.trees[candidate]) << candidate
    return Task(root, candidates, no_cut())


@kernel
def _same_node(one: Node, other: Node) -> bool:
    return one.start == other.start and one.depth == other.depth


@kernel
def _search(
    table: Table, batch: Batch, scratch: Scratch, task: Task, tasks: Pointer, sums: Pointer
) -> int:
    """Queue the node's cuts in `tasks`, and predict for the candidates that make none."""
    node, ending = task.node, task.candidates
    moments = moments_of(table, scratch, node)
    growing = _may_split(batch, task.candidates, node.size, node.depth)
    count = 0
    if growing and moments.squares > 0:
        pack_rows(table, scratch, node, moments)
        count = choose_cuts(table, batch, scratch, node, moments.weight, growing, tasks)
        for i in range(count):
            ending &= ~tasks[i].candidates
        _put_largest_first(tasks, count)
    if batch.records:
        _record(scratch, node, moments, tasks[0].cut if count else no_cut())
    asked = advance(scratch.asked, node.layer * table.queries + node.first_query)
    while ending:
        for i in range(node.queries):
            sums[asked[i] * batch.candidates + lowest_bit(ending)] += moments.origin + moments.shift
        ending &= ending - 1
    return count


@kernel
def _record(scratch: Scratch, node: Node, moments: Moments, cut: Cut) -> None:
    """In the order of `RECORDED`."""
    fields = advance(scratch.records, 1 + int(scratch.records[0]) * FIELDS)
    scratch.records[0] += 1
    fields[0], fields[1], fields[2] = node.start, node.size, node.depth
    fields[3], fields[4], fields[5] = cut.column, cut.left_size, cut.threshold
    fields[6], fields[7] = moments.origin + moments.shift, moments.squares / moments.weight
    fields[8] = moments.weight


@kernel
def _may_split(batch: Batch, candidates: int, size: int, depth: int) -> int:
    able = 0
    while candidates:
        candidate = lowest_bit(candidates)
        able |= ((size >= batch.split[candidate]) & (depth < batch.depth[candidate])) << candidate
        candidates &= candidates - 1
    return able


@kernel
def _put_largest_first(forks: Pointer, count: int) -> None:
    """The first fork runs last, so it alone may reuse the node's layer."""
    for i in range(1, count):
        if bit_count(forks[i].candidates) > bit_count(forks[0].candidates):
            forks[0], forks[i] = forks[i], forks[0]


@kernel
def _divide(
    table: Table, batch: Batch, scratch: Scratch, task: Task, tasks: Pointer, is_last: bool
) -> int:
    """Make the cut, and queue in `tasks` those children that a query reaches."""
    node, candidates, cut = task
    divide_members(table, scratch, node, cut)
    size, queries = cut.left_size, divide_queries(table, scratch, node, cut)
    spare, unused = (node.layer, node.unused) if is_last else (node.unused, node.unused + 1)
    place = (node.spare, spare, unused, node.depth + 1)
    left = Node(node.start, size, node.first_query, queries, *place, random_word(node.seed, LEFT))
    right = Node(
        node.start + size,
        node.size - size,
        node.first_query + queries,
        node.queries - queries,
        *place,
        random_word(node.seed, RIGHT),
    )
    larger, smaller = (left, right) if left.size > right.size else (right, left)
    widest = larger.size if larger.queries or batch.records else smaller.size
    if widest > batch.small and _may_split(batch, candidates, widest, node.depth + 1):
        divide_orders(batch, scratch, node, cut)
    count = 0
    for child in (larger, smaller):
        tasks[count] = Task(child, candidates, no_cut())
        count += (child.queries > 0) | batch.records
    return count
