"""Points that lie in tight sets: far closer to one another than to the rest."""

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

SEARCHED_ROWS = 1500
GAP = 3  # nearly no link may be between a set's longest one and so many times that
STRAY_LINKS = 0.2
NEIGHBOURS = 8


def standardized(values: np.ndarray) -> np.ndarray:
    """By the middle nine tenths, so that one wild value does not make all others look alike."""
    if not len(known := values[np.isfinite(values)]):
        return np.zeros(len(values))
    low, middle, high = np.quantile(known[:: len(known) // 10_000 + 1], [0.05, 0.5, 0.95])
    return ((values - middle) / ((high - low) / 3.3 or known.std() or 1)).clip(-1e6, 1e6)


def patch(points: np.ndarray) -> np.ndarray:
    """The positions of the middle points. Unlike a sample, they keep their neighbours."""
    if len(points) <= SEARCHED_ROWS:
        return np.arange(len(points))
    return np.sort(np.argpartition(np.square(points).sum(axis=1), SEARCHED_ROWS)[:SEARCHED_ROWS])


def link_lengths(points: np.ndarray) -> np.ndarray:
    """Those of the shortest tree that joins all points, in order."""
    return linkage(points, "single")[:, 2] if len(points) > 1 else np.zeros(0)


def tight_radius(lengths: np.ndarray, fewest_sets: int, longest: float = np.inf) -> float | None:
    """The largest distance that joins sets and leaves a gap beyond them, if there is one.

    However dense the points, chance gives links of every length, and so no gap.
    """
    joined = np.searchsorted(lengths, lengths, side="right")
    strays = np.searchsorted(lengths, GAP * lengths, side="right") - joined
    sets = len(lengths) + 1 - joined
    tight = (strays <= STRAY_LINKS * np.minimum(joined, sets)) & (sets >= fewest_sets)
    if not len(found := np.flatnonzero(tight & (lengths <= longest))):
        return None
    # Of the last run of such lengths, the one with the emptiest gap takes no stray for a member.
    run = found[np.flatnonzero(np.diff(found, prepend=-2) > 1)[-1] :]
    run = run[joined[run] >= joined[run[-1]] * (1 - STRAY_LINKS)]
    return float(lengths[run[strays[run].argmin()]] * GAP**0.5)


def linked(points: np.ndarray, radius: float) -> np.ndarray:
    """A number for each point, shared by those that steps within the radius join."""
    # One point stands for each small cell, or a crowded spot would hold all its own neighbours.
    cells = np.floor(points * (2 * points.shape[1] ** 0.5 / radius)) if radius else points
    cell = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(cells + 0.0), index=False))[0]
    if not radius:
        return cell
    spots = points[np.unique(cell, return_index=True)[1]]
    near = KDTree(spots).query(spots, NEIGHBOURS + 1, distance_upper_bound=radius)[1]
    starts, places = np.nonzero(near < len(spots))
    links = coo_array((np.ones(len(starts)), (starts, near[starts, places])), (len(spots),) * 2)
    return connected_components(links, directed=False)[1][cell]
