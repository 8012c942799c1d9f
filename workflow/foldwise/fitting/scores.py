"""Reduce out-of-fold predictions to sums of squared errors as they arrive, so memory stays flat."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from foldwise.splitting.folds import Folds


def rmse(errors: np.ndarray) -> np.ndarray:
    """Over the last axis."""
    with np.errstate(over="ignore"):
        return np.sqrt(np.square(errors).mean(axis=-1))


@dataclass(frozen=True)
class FoldErrors:
    """One fold's squared errors, as candidates x the blocks that it has rows of."""

    blocks: np.ndarray
    rows: np.ndarray
    squared: np.ndarray

    @classmethod
    def of(cls, errors: np.ndarray, blocks: np.ndarray) -> "FoldErrors":
        present, place, rows = np.unique(blocks, return_inverse=True, return_counts=True)
        with np.errstate(over="ignore"):
            return cls(present, rows, np.array([np.bincount(place, row**2) for row in errors]))


def summarise(by_fold: Iterable[FoldErrors], folds: Folds) -> dict[str, np.ndarray]:
    """The scores of a `Record`. A candidate that failed on any fold has no score."""
    parts = list(by_fold)
    blocks = int(folds.blocks.max()) + 1
    block_errors, block_rows = np.zeros((len(parts[0].squared), blocks)), np.zeros(blocks)
    for part in parts:
        block_errors[:, part.blocks] += part.squared
        block_rows[part.blocks] += part.rows
    totals = np.stack([part.squared.sum(axis=1) for part in parts], axis=1)
    totals[~np.isfinite(totals).all(axis=1)] = np.nan
    rows = np.array([part.rows.sum() for part in parts])
    cv_rmse, cv_se = (
        _pooled(totals, rows) if folds.leave_one_out else _averaged(totals, rows, folds)
    )
    return {
        "cv_rmse": cv_rmse,
        "cv_se": cv_se,
        "fold_rmse": np.sqrt(totals / rows),
        "block_errors": block_errors,
        "block_rows": block_rows,
    }


def _averaged(totals: np.ndarray, rows: np.ndarray, folds: Folds) -> tuple[np.ndarray, np.ndarray]:
    scores = np.sqrt(totals / rows)
    # Repeats score the same rows again, so they do not make the error's estimate surer.
    return scores.mean(axis=1), scores.std(axis=1, ddof=1) / np.sqrt(folds.per_repeat)


def _pooled(totals: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    mse = totals.sum(axis=1) / rows.sum()
    with np.errstate(over="ignore"):
        spread = (totals - mse[:, None] * rows).std(axis=1, ddof=1) / rows.mean()
    root = np.sqrt(mse)
    return root, spread / np.sqrt(len(rows)) / np.where(root > 0, 2 * root, 1)
