"""A node's rows in the order of a column, and how a cut hands them to the children."""

from typing import Any

from foldwise.families.forest.kernel.arrays import Batch, Pointer, Scratch, Table
from foldwise.families.forest.kernel.compiling import kernel
from foldwise.families.forest.kernel.lanes import float32_from_bits, to_int32
from foldwise.families.forest.kernel.machine import advance, either, lowest_bit
from foldwise.families.forest.kernel.nodes import Cut, Node, members_of


@kernel
def row_in(entry: int) -> int:
    return entry & 0xFFFFFFFF


@kernel
def value_in(entry: Any) -> Any:
    return float32_from_bits(to_int32(entry >> 32))


@kernel
def kept_order(batch: Batch, scratch: Scratch, layer: int, slot: int, start: int) -> Pointer:
    return advance(scratch.orders, (layer * batch.kept_orders + slot) * scratch.capacity + start)


@kernel
def sort_rows(table: Table, scratch: Scratch, node: Node, slot: int, order: Pointer) -> None:
    """Sort with no comparison: mark the rows' places in the fold's order, and read them back."""
    members = members_of(scratch, node)
    position = advance(table.position, slot * table.rows)
    entries = advance(table.entries, slot * table.rows)
    for i in range(node.size):
        place = position[members[i]]
        scratch.bitmap[place >> 6] |= 1 << (place & 63)
        scratch.bitmap_index[place >> 12] |= 1 << (place >> 6 & 63)
    size = 0
    for group in range((table.rows >> 12) + 1):
        words, scratch.bitmap_index[group] = scratch.bitmap_index[group], 0
        while words:
            word = group << 6 | lowest_bit(words)
            words &= words - 1
            marks, scratch.bitmap[word] = scratch.bitmap[word], 0
            while marks:
                order[size] = entries[word << 6 | lowest_bit(marks)]
                marks &= marks - 1
                size += 1


@kernel
def order_of(table: Table, batch: Batch, scratch: Scratch, node: Node, slot: int) -> Pointer:
    if batch.kept_orders:
        return kept_order(batch, scratch, node.layer, slot, node.start)
    sort_rows(table, scratch, node, slot, scratch.node_order)
    return scratch.node_order


@kernel
def divide_members(table: Table, scratch: Scratch, node: Node, cut: Cut) -> None:
    members = members_of(scratch, node)
    children = advance(scratch.members, node.spare * scratch.capacity + node.start)
    for i in range(node.size):
        row = members[i]
        scratch.goes_right[row] = table.x[row * table.columns + cut.column] > cut.threshold
    _partition(scratch, members, children, node.size, cut.left_size)


@kernel
def divide_orders(batch: Batch, scratch: Scratch, node: Node, cut: Cut) -> None:
    """A stable partition keeps both children sorted."""
    for slot in range(batch.kept_orders):
        order = kept_order(batch, scratch, node.layer, slot, node.start)
        children = kept_order(batch, scratch, node.spare, slot, node.start)
        _partition(scratch, order, children, node.size, cut.left_size)


@kernel
def _partition(
    scratch: Scratch, entries: Pointer, children: Pointer, size: int, right: int
) -> None:
    left = 0
    for i in range(size):
        entry = entries[i]
        goes_right = scratch.goes_right[row_in(entry)]
        children[either(goes_right, right, left)] = entry
        left += 1 - goes_right
        right += goes_right


@kernel
def divide_queries(table: Table, scratch: Scratch, node: Node, cut: Cut) -> int:
    """Send the query rows down, and return how many go left. Their order does not matter."""
    asked = advance(scratch.asked, node.layer * table.queries + node.first_query)
    children = advance(scratch.asked, node.spare * table.queries + node.first_query)
    left, right = 0, node.queries - 1
    for i in range(node.queries):
        query = asked[i]
        goes_right = table.x_query[query * table.columns + cut.column] > cut.threshold
        children[left] = children[right] = query  # a later query overwrites the wrong one
        left += 1 - goes_right
        right -= goes_right
    return left
