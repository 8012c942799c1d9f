"""A mix of the other models' best candidates, with weights that are not negative and sum to 1."""

from typing import Any

import numpy as np
from scipy.optimize import nnls
from sklearn.pipeline import Pipeline
from sklearn.utils import Bunch

from foldwise.config.metrics import RMSE
from foldwise.features.regressors import BoundedVote
from foldwise.features.target import Bounds
from foldwise.fitting.scores import Scoring
from foldwise.splitting.folds import Folds

SMALLEST_WEIGHT = 0.01  # a member below it would cost a full prediction and change nothing
SEARCHED_ROWS = 20_000
DRIFT = 0.3  # in time, each member is taken to add this share of its squared error anew


def weigh(errors: np.ndarray, scoring: Scoring, in_time: bool = False) -> np.ndarray:
    """The weights with the least loss, from members x rows of out-of-fold errors."""
    weighted = errors * np.sqrt(scoring.weights)
    if in_time:
        weighted = np.hstack([weighted, np.diag(DRIFT**0.5 * np.linalg.norm(weighted, axis=1))])
    weights = _least_squares(weighted)
    if scoring.metric != RMSE:
        some = slice(None, None, -(-errors.shape[1] // SEARCHED_ROWS))
        weights = _improved(weights, errors[:, some], scoring.among(some))
    weights[weights < SMALLEST_WEIGHT * weights.max()] = 0
    return weights / weights.sum()


def _least_squares(errors: np.ndarray) -> np.ndarray:
    sizes = np.linalg.norm(errors, axis=1)
    if not sizes.min():
        return np.eye(len(errors))[sizes.argmin()]
    # Scaled to sum to 1, the NNLS solution of [errors; 1] v = [0; 1] is the constrained optimum.
    units = sizes.min() / sizes
    system = np.vstack([np.linalg.qr(errors.T / sizes, mode="r"), units])
    return nnls(system, np.eye(len(system))[-1], maxiter=100 * len(errors))[0] * units


def _improved(weights: np.ndarray, errors: np.ndarray, scoring: Scoring) -> np.ndarray:
    """Step toward or away from one member at a time. That needs no gradient of the loss."""
    weights, alone = weights / weights.sum(), np.eye(len(weights))
    lowest = scoring.score(weights @ errors)
    for step in 0.5 ** np.arange(8):
        while True:
            moves = step * (alone - weights)
            mixes = (weights + np.vstack([moves, -moves])).clip(0)
            mixes = mixes[mixes.any(axis=1)]
            mixes /= mixes.sum(axis=1, keepdims=True)
            scores = scoring.score(mixes @ errors)
            if not scores.min() < lowest * (1 - 1e-6):
                break
            weights, lowest = mixes[scores.argmin()], scores.min()
    return weights


def weigh_each_fold(errors: np.ndarray, folds: Folds, scoring: Scoring) -> np.ndarray:
    """Folds x members, from members x repeats x rows. Only its training rows set a fold's."""
    weights = np.full((len(folds), len(errors)), 1 / len(errors))
    scored = np.isfinite(errors[:, 0]).all(axis=0)
    for fold in range(len(folds)):
        rows = folds.train(fold)
        if len(rows := rows[scored[rows]]):
            own = errors[:, folds.repeat_of(fold), rows]
            weights[fold] = weigh(own, scoring.among(rows), folds.in_time)
    return weights


def assemble(members: list[Pipeline], weights: list[float], bounds: Bounds) -> Pipeline:
    """The blend of pipelines that are fitted already."""
    named: dict[str, Any] = {f"member{at}": member for at, member in enumerate(members)}
    voter = BoundedVote(list(named.items()), weights=weights, bounds=bounds)
    voter.estimators_, voter.named_estimators_ = members, Bunch(**named)
    return Pipeline([("model", voter)])
