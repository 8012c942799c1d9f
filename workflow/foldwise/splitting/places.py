"""Rows that are close in a few columns, such as a latitude and a longitude."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq

from foldwise.splitting.closeness import (
    SEARCHED_ROWS,
    link_lengths,
    linked,
    patch,
    standardized,
    tight_radius,
)

SIZES = ((5, np.inf), (2, 0.02))  # the fewest sites, and how wide they may then be
MOST_SITES, MOST_EXACT_SITES = 0.75, 0.55  # for each row; rounding alone makes places equal
ROWS_IN_AN_AREA, FEWEST_AREAS, MOST_AREAS = 20, 15, 100


def points_of(columns: pd.DataFrame) -> np.ndarray:
    """Rows with a gap lie together, far from all others."""
    points = np.column_stack([standardized(one.to_numpy(float)) for _, one in columns.items()])
    return np.where(np.isnan(points).any(axis=1, keepdims=True), 1e7, points)


def sites_of(points: np.ndarray) -> np.ndarray | None:
    """A number for each row, if the rows come in tight clusters."""
    # A sample shows a few large sites, and a patch shows many small ones.
    sample = np.random.RandomState(0).permutation(len(points))[:SEARCHED_ROWS]
    searched = [sample, patch(points)][: 1 + (len(points) > SEARCHED_ROWS)]
    trees = [link_lengths(points[rows]) for rows in searched]
    for (fewest, longest), lengths in product(SIZES, trees):
        radius = tight_radius(lengths, fewest, longest)
        most = MOST_SITES if radius else MOST_EXACT_SITES
        if radius is not None and (lengths > radius).mean() < most:
            sizes = np.bincount(sites := linked(points, radius))
            if (sizes > 1).sum() >= fewest and len(sizes) <= most * len(points):
                return sites
    return None


def areas_of(points: np.ndarray, seed: int) -> np.ndarray:
    """A number for each row, by the nearest of some centres that k-means finds."""
    sample = points[np.random.RandomState(seed).permutation(len(points))[:20_000]]
    wanted = np.clip(len(points) // ROWS_IN_AN_AREA, FEWEST_AREAS, MOST_AREAS)
    starts = pd.DataFrame(sample).drop_duplicates().to_numpy()[:wanted]
    return vq(points, kmeans(sample, starts)[0] if len(starts) > 1 else starts)[0]
