"""Rows that are close in a few columns, such as a latitude and a longitude."""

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

FEWEST_SITES = 5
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
    for searched in [sample, patch(points)][: 1 + (len(points) > SEARCHED_ROWS)]:
        lengths = link_lengths(points[searched])
        radius = tight_radius(lengths, FEWEST_SITES)
        most = MOST_SITES if radius else MOST_EXACT_SITES
        if radius is not None and (lengths > radius).mean() < most:
            sizes = np.bincount(sites := linked(points, radius))
            if sizes.max() <= len(points) / 2 and len(sizes) <= most * len(points):
                return sites
    return None


def areas_of(points: np.ndarray, seed: int) -> np.ndarray:
    """A number for each row, by the nearest of some centres that k-means finds."""
    sample = points[np.random.RandomState(seed).permutation(len(points))[:20_000]]
    wanted = np.clip(len(points) // ROWS_IN_AN_AREA, FEWEST_AREAS, MOST_AREAS)
    starts = pd.DataFrame(sample).drop_duplicates().to_numpy()[:wanted]
    return vq(points, kmeans(sample, starts)[0])[0]
