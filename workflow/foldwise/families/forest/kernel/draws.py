"""Random choices. Each follows from the seed, the tree and the node's path, and nothing else."""

from typing import Any

import numpy as np

from foldwise.families.forest.kernel.arrays import Batch, Scratch, Table
from foldwise.families.forest.kernel.compiling import kernel

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MIX = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MIX = np.uint64(0x94D049BB133111EB)

# Below zero, so that they stay apart from the turns of a node's draw of columns.
LEFT, RIGHT, BOOTSTRAP = -1, -2, -3


@kernel
def random_word(seed: int, index: int) -> Any:
    """The word at `index` in the SplitMix64 sequence of `seed`."""
    word = np.uint64(seed) + np.uint64(index - BOOTSTRAP + 1) * _STEP
    word = (word ^ word >> np.uint64(30)) * _FIRST_MIX
    word = (word ^ word >> np.uint64(27)) * _SECOND_MIX
    return np.int64(word ^ word >> np.uint64(31))


@kernel
def random_below(bound: int, seed: int, index: int) -> int:
    return (random_word(seed, index) & 0xFFFFFFFF) * bound >> 32


@kernel
def _by_weight(table: Table, seed: int, index: int) -> int:
    """A row, as likely as its weight. The search starts about one row before it."""
    total = table.running_shares[table.rows - 1]
    point = random_below(total, seed, index)
    row = table.first_drawn[point * table.rows // total]
    while table.running_shares[row] <= point:
        row += 1
    return row


@kernel
def draw_rows(table: Table, batch: Batch, scratch: Scratch, tree_seed: int) -> int:
    """Weigh the rows by a bootstrap, list those that it holds, and return their number."""
    seed = random_word(tree_seed, BOOTSTRAP)
    for row in range(table.rows):
        scratch.weight[row] = table.shares[row] * (batch.draws == 0)
    for draw in range(batch.draws):
        if table.weighted:
            scratch.weight[_by_weight(table, seed, draw)] += 1
        else:
            scratch.weight[random_below(table.rows, seed, draw)] += 1
    size = 0
    for row in range(table.rows):
        scratch.members[size] = row
        size += scratch.weight[row] > 0
    return size


@kernel
def draw_columns(table: Table, scratch: Scratch, seed: int, drawn: int, wanted: int) -> int:
    """Go on with a node's shuffle until `wanted` columns lead it, and return how many do."""
    shuffled = scratch.shuffled
    for turn in range(drawn, wanted):
        other = turn + random_below(table.columns - turn, seed, turn)
        shuffled[turn], shuffled[other] = shuffled[other], shuffled[turn]
        scratch.swapped[turn] = other
    return max(drawn, wanted)


@kernel
def return_columns(scratch: Scratch, drawn: int) -> None:
    """Undo the shuffle, so that the next node's draw does not depend on this one."""
    for turn in range(drawn):
        scratch.shuffled[turn] = turn
        scratch.shuffled[scratch.swapped[turn]] = scratch.swapped[turn]
