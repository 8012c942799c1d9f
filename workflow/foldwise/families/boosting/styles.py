"""The fits on offer, sized to the table.

- `steps`: constant leaves, for thresholds and interactions
- `slopes`: a linear model in each leaf, for trends
- `smooth`: the same with random thresholds, for smooth surfaces
- `neighbours`: `smooth`, which also sees its nearest rows' targets; `other_neighbours` skips copies
- `shallow`: few leaves on subsamples, for small and noisy tables
"""

from typing import Any

import numpy as np

SMALL_TABLE = 2000
NEIGHBOURLY = {"nothing": "neighbours", "copies": "other_neighbours"}  # by what stays together


def leaves_for(rows: int) -> int:
    return int(np.clip(rows**0.5 / 3, 4, 48))


def styles_for(rows: int, pace: float = 1) -> dict[str, dict[str, Any]]:
    """LightGBM's parameters, and `diagonals`, by style. `pace` scales the learning rate."""
    leaves = leaves_for(rows)

    def style(rate: float, leaves: int, leaf_rows: int, **own: Any) -> dict[str, Any]:
        shape = {"num_leaves": leaves, "min_child_samples": leaf_rows}
        return {"learning_rate": rate * pace, "linear_tree": "linear_lambda" in own} | shape | own

    sloped, smooth = min(max(rows // 40, 3), 20), min(max(rows // 20, 3), 10)
    fewer = max(6, leaves * 3 // 4)
    if rows < SMALL_TABLE:
        return {
            "steps": style(0.04, 16, 2, extra_trees=True, feature_fraction_bynode=0.5),
            "slopes": style(0.03, leaves, sloped, linear_lambda=3, colsample_bytree=0.6),
            "smooth": style(0.05, fewer, smooth, linear_lambda=0.3, extra_trees=True, diagonals=3),
            "shallow": style(0.04, 8, 5, colsample_bytree=0.4, **_subsampled(0.7)),
        }
    sampled = _subsampled(0.8) | {"colsample_bytree": 0.8}
    return {
        "steps": style(0.045, leaves * 4 // 3, 10, reg_lambda=5, diagonals=3, **sampled),
        "slopes": style(0.05, leaves, sloped, linear_lambda=3, colsample_bytree=0.8),
        "smooth": style(0.08, fewer, smooth, linear_lambda=1, extra_trees=True),
        **{
            name: style(0.05, fewer, smooth, linear_lambda=1, extra_trees=True)
            for name in NEIGHBOURLY.values()
        },
    }


def _subsampled(share: float) -> dict[str, Any]:
    return {"subsample": share, "subsample_freq": 1}
