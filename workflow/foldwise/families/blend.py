"""A mix of the other models' best candidates, with weights that are not negative and sum to 1."""

from typing import Any

import numpy as np
from scipy.optimize import nnls
from sklearn.ensemble import VotingRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch

from foldwise.splitting.folds import Folds

SMALLEST_WEIGHT = 0.01  # a member below it would cost a full prediction and change nothing


def weigh(errors: np.ndarray) -> np.ndarray:
    """The weights with the least squared error, from members x rows of out-of-fold errors."""
    sizes = np.linalg.norm(errors, axis=1)
    if not sizes.min():
        return np.eye(len(errors))[sizes.argmin()]
    # Scaled to sum to 1, the NNLS solution of [errors; 1] v = [0; 1] is the constrained optimum.
    units = sizes.min() / sizes
    system = np.vstack([np.linalg.qr(errors.T / sizes, mode="r"), units])
    weights = nnls(system, np.eye(len(system))[-1], maxiter=100 * len(errors))[0] * units
    weights[weights < SMALLEST_WEIGHT * weights.max()] = 0
    return weights / weights.sum()


def weigh_each_fold(errors: np.ndarray, folds: Folds) -> np.ndarray:
    """Folds x members, from members x repeats x rows. A fold's own rows never set its weights."""
    weights = np.empty((len(folds), len(errors)))
    scored = folds.labels[0] >= 0
    for fold in range(len(folds)):
        rows = folds.train(fold)
        rows = rows[scored[rows]]
        if not len(rows):  # the first fold in time has no earlier errors to go by
            rows = np.setdiff1d(np.flatnonzero(scored), folds.validation(fold))
        weights[fold] = weigh(errors[:, folds.repeat_of(fold), rows])
    return weights


def assemble(members: list[Pipeline], weights: list[float]) -> Pipeline:
    """The blend of pipelines that are fitted already."""
    named: dict[str, Any] = {f"member{at}": member for at, member in enumerate(members)}
    voter = VotingRegressor(list(named.items()), weights=weights)
    voter.estimators_, voter.named_estimators_ = members, Bunch(**named)
    return Pipeline([("model", voter)])
