"""A node of a tree, its rows, and what a cut of them gains."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from foldwise.families.forest.kernel.arrays import SIZE_BITS, Pointer, Scratch, Table
from foldwise.families.forest.kernel.compiling import kernel
from foldwise.families.forest.kernel.lanes import bits_of, to_float
from foldwise.families.forest.kernel.machine import advance, bit_length

NO_COLUMN = -1


class Node(NamedTuple):
    """Ranges of training and query rows within one layer of the scratch memory.

    Its children take the same ranges in the `spare` layer. Layers from `unused` up are free.
    """

    start: int
    size: int
    first_query: int
    queries: int
    layer: int
    spare: int
    unused: int
    depth: int
    seed: int


class Cut(NamedTuple):
    column: int
    left_size: int
    threshold: float


class Task(NamedTuple):
    """A node that these candidates share: to be cut, or with NO_COLUMN, to be searched."""

    node: Node
    candidates: int
    cut: Cut


class Moments(NamedTuple):
    """The mean is `origin + shift`. Kept apart, they lose no digit to a large offset."""

    weight: int
    origin: float
    shift: float
    squares: float  # the weighted sum of squared deviations


@kernel
def no_cut() -> Cut:
    return Cut(NO_COLUMN, 0, 0.0)


@kernel
def cut_between(column: int, left_size: int, below: float, above: float) -> Cut:
    return Cut(np.int64(column), left_size, below / 2.0 + above / 2.0)  # type: ignore[arg-type]


@kernel
def members_of(scratch: Scratch, node: Node) -> Pointer:
    return advance(scratch.members, node.layer * scratch.capacity + node.start)


@kernel
def moments_of(table: Table, scratch: Scratch, node: Node) -> Moments:
    members = members_of(scratch, node)
    # Measured from one of the node's own targets, equal targets give exactly no squares.
    origin = table.y[members[0]]
    weight, total, squares = 0, 0.0, 0.0
    for i in range(node.size):
        row = members[i]
        offset = table.y[row] - origin
        weighted = scratch.weight[row] * offset
        weight += scratch.weight[row]
        total += weighted
        squares += weighted * offset
    shift = total / weight
    return Moments(weight, origin, shift, squares - total * shift)


@kernel
def pack_rows(table: Table, scratch: Scratch, node: Node, moments: Moments) -> None:
    """Give each row one integer: its weighted deviation in the high bits, its weight in the low.

    One addition then sums both, and exactly, so a cut's gain does not depend on the order of
    summing. The scale is the node's own, so an outlier elsewhere costs it no precision.
    """
    members = members_of(scratch, node)
    weight_bits = bit_length(moments.weight)
    scale = (1 << 62 - weight_bits) / sqrt(moments.squares * moments.weight)
    # Rounding the running sum, not each row, keeps the errors from adding up.
    unrounded, total = 0.0, 0
    for i in range(node.size):
        row = members[i]
        unrounded += (table.y[row] - moments.origin - moments.shift) * scale * scratch.weight[row]
        deviation = int(unrounded) - total
        scratch.packed[row] = deviation << weight_bits | scratch.weight[row]
        total += deviation
    # With a total of exactly zero, either side of a cut gives the same gain.
    scratch.packed[members[0]] -= total << weight_bits


@kernel
def key_of(table: Table, side: Any, weight: int, turn: Any) -> Any:
    """A positive integer that ranks cuts: by gain, then by the column's turn in the draw.

    `side` is the sum of the packed rows on one side of a cut, or lanes of such sums.
    """
    weight_bits = bit_length(weight)
    deviation = to_float(side >> weight_bits)
    side_weight = to_float(side & (1 << weight_bits) - 1)
    gain = deviation * deviation / (side_weight * (side_weight * -1.0 + weight))
    ranks = 1 << table.order_bits
    return (bits_of(gain) & -(ranks << SIZE_BITS) | ranks - 1 << SIZE_BITS) - (turn << SIZE_BITS)


@kernel
def turn_in(table: Table, key: int) -> int:
    return ~key >> SIZE_BITS & (1 << table.order_bits) - 1
