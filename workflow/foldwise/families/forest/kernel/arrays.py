"""The arrays that the kernel reads and writes. It allocates nothing itself.

Inside the kernel each array is a bare pointer to its first element, so matrices are indexed flat.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from foldwise.families.forest.kernel.parameters import Limits

Pointer: TypeAlias = Any

# scikit-learn's FEATURE_THRESHOLD: it never cuts between values that are this close.
LEAST_GAP = np.float32(1e-7)
LANES = 8
# The low bits of a cut's key that hold its size in a small node. Small nodes must fit them.
SIZE_BITS = 6
# Candidates that grow together are the bits of one signed word.
MOST_CANDIDATES = 63
# Weights become whole numbers with about this sum, which leaves half of a word to the target.
ALL_SHARES = 2**29
# What is kept of each node, where the trees themselves are wanted.
RECORDED = (
    "start",
    "size",
    "depth",
    "column",
    "left_size",
    "threshold",
    "mean",
    "variance",
    "weight",
)
TWO_VALUED = -1  # the slot of a column with one or two values


class Table(NamedTuple):
    """One fold, prepared once for all trees."""

    rows: int
    columns: int
    queries: int
    x: Pointer
    y: Pointer
    x_query: Pointer
    weighted: bool
    shares: Pointer  # each row's weight, as a whole number
    running_shares: Pointer  # their running sum
    first_drawn: Pointer  # the first row that a draw in each of `rows` equal steps can fall on
    order_bits: int  # enough to hold a column's place in a node's draw
    # Columns of more than two values are sorted. An entry is a value's bits, then its row.
    sorted_columns: int
    slot: Pointer  # a column's place among the sorted ones, or TWO_VALUED
    entries: Pointer
    position: Pointer  # where a row's entry is
    # The other columns need no order.
    lowest: Pointer
    highest: Pointer
    rare_is_low: Pointer
    rare_start: Pointer
    rare_columns: Pointer  # row by row, the columns in which it has the rarer value


class Batch(NamedTuple):
    """Candidates that grow together, sorted by features and then leaf, and how to grow them.

    The last three fields change the speed and never the result.
    """

    candidates: int
    features: Pointer
    leaf: Pointer
    split: Pointer
    depth: Pointer
    trees: Pointer
    seed: int
    draws: int
    records: bool  # whether to grow and keep every node of one candidate, whatever is asked
    kept_orders: int  # all sorted columns, or none if each node sorts the few that it draws
    tallies: bool  # whether to sum all two-valued columns at once, over their rare values
    small: int  # nodes up to this size compare all pairs of rows instead of using an order


class Scratch(NamedTuple):
    """One thread's working memory. `members`, `asked` and `orders` hold several layers."""

    capacity: int  # the rows of one layer
    members: Pointer
    asked: Pointer
    orders: Pointer
    # By row.
    weight: Pointer
    packed: Pointer
    goes_right: Pointer
    # By place within the node that is being searched.
    running: Pointer
    best: Pointer
    node_order: Pointer
    block: Pointer
    # A bit for each place in a column's order, to sort with.
    bitmap: Pointer
    bitmap_index: Pointer
    # By column.
    tally: Pointer
    shuffled: Pointer
    swapped: Pointer
    # The stack of tasks, in place of recursion.
    pending: Pointer
    # The number of recorded nodes, and then their fields.
    records: Pointer


def prepare_table(
    x: np.ndarray, y: np.ndarray, x_query: np.ndarray, weights: np.ndarray | None
) -> Table:
    x, x_query = (np.require(matrix, np.float32, ["C", "W", "A"]) for matrix in (x, x_query))
    rows, columns = x.shape
    lowest, highest = x.min(axis=0), x.max(axis=0)
    is_low = x == lowest
    two_valued = (is_low | (x == highest)).all(axis=0)
    rare_is_low = 2 * is_low.sum(axis=0) < rows
    is_rare = is_low[:, two_valued] == rare_is_low[two_valued]
    rare_columns = np.broadcast_to(np.flatnonzero(two_valued).astype(np.uint32), is_rare.shape)
    entries, position = _sort_columns(x, np.flatnonzero(~two_valued))
    shares = np.ones(rows, np.int64)
    if weights is not None:
        shares = np.rint(weights * (ALL_SHARES / weights.sum())).clip(1).astype(np.int64)
    running = np.cumsum(shares)
    steps = np.arange(rows if weights is not None else 0) * running[-1] // rows
    return Table(
        rows=rows,
        columns=columns,
        queries=len(x_query),
        x=x,
        y=y,
        x_query=x_query,
        weighted=weights is not None,
        shares=shares,
        running_shares=running,
        first_drawn=np.searchsorted(running, steps, side="right"),
        order_bits=columns.bit_length(),
        sorted_columns=len(entries),
        slot=np.where(two_valued, TWO_VALUED, np.cumsum(~two_valued) - 1),
        entries=entries,
        position=position,
        lowest=lowest,
        highest=highest,
        rare_is_low=rare_is_low.astype(np.uint8),
        rare_start=np.append(0, np.cumsum(is_rare.sum(axis=1))),
        rare_columns=rare_columns[is_rare],
    )


def _sort_columns(x: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = np.arange(len(x))
    entries = np.empty((len(columns), len(x)), np.int64)
    position = np.empty(entries.shape, np.uint32)
    step = max(1, 2**18 // len(x))  # bounds the temporary arrays
    for start in range(0, len(columns), step):
        part = slice(start, start + step)
        bits = x[:, columns[part]].T.view(np.int32).astype(np.int64, order="C")
        entries[part] = _flip_negatives(np.sort(_flip_negatives(bits << 32 | rows)))
        np.put_along_axis(position[part], entries[part] & 0xFFFFFFFF, rows, axis=1)
    return entries, position


def _flip_negatives(entries: np.ndarray) -> np.ndarray:
    """Make the bits of floats sort as integers do, or undo that."""
    return entries ^ (entries >> 63 & 0x7FFFFFFF << 32)


def prepare_batch(table: Table, limits: list[Limits], seed: int, draws: int) -> Batch:
    features, leaf, split, depth, trees = np.array(limits, np.int64).T.copy()
    # The choices below are measured break-even points.
    drawn_share = features.max() / table.columns
    keeps_orders = drawn_share > 1 / 6
    drawn_cells = drawn_share * (table.columns - table.sorted_columns) * table.rows
    return Batch(
        candidates=len(limits),
        features=features,
        leaf=leaf,
        split=split,
        depth=depth,
        trees=trees,
        seed=seed % 2**63,
        draws=draws,
        records=False,
        kept_orders=table.sorted_columns if keeps_orders else 0,
        tallies=bool(len(table.rare_columns) < drawn_cells),
        small=10 if keeps_orders else 40,
    )


def prepare_scratch(table: Table, batch: Batch) -> Scratch:
    capacity = min(batch.draws or table.rows, table.rows)
    # A fork takes a new layer only with at most half of its node's candidates.
    layers = 1 + batch.candidates.bit_length()
    padded = capacity + 2 * LANES
    words = table.rows // 64 + 1
    task_words = 16  # room for one nodes.Task
    return Scratch(
        capacity=capacity,
        members=np.empty(layers * capacity, np.uint32),
        asked=np.empty(layers * table.queries, np.uint32),
        orders=np.empty(layers * batch.kept_orders * capacity + 2 * LANES, np.int64),
        weight=np.empty(table.rows, np.uint32),
        packed=np.empty(table.rows, np.int64),
        goes_right=np.empty(table.rows, np.uint8),
        running=np.zeros(padded, np.int64),
        best=np.zeros(padded, np.int64),
        node_order=np.zeros(padded, np.int64),
        bitmap=np.zeros(words, np.int64),
        bitmap_index=np.zeros(words // 64 + 1, np.int64),
        tally=np.empty(2 * table.columns, np.int64),
        block=np.zeros(LANES << SIZE_BITS, np.float32),
        shuffled=np.arange(table.columns + LANES, dtype=np.uint32) % table.columns,
        swapped=np.empty(table.columns, np.uint32),
        # The smaller child goes first, so a candidate waits on at most log2(rows) nodes.
        pending=np.empty(batch.candidates * (capacity.bit_length() + 2) * task_words, np.int64),
        records=np.zeros(1 + batch.records * 2 * capacity * len(RECORDED)),
    )
