"""Ridge, Lasso and elastic net, solved to their optimum rather than to a tolerance.

Coordinate descent crawls on polynomial terms, which are all but collinear. This is an active-set
method: guess the weights' signs, solve for them exactly, and mend the guess.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from foldwise.search.quadratic import Loss

RUNG = 0.4
TOLERANCE = 1e-10
MAX_STEPS = 10_000


@dataclass(frozen=True)
class Penalty:
    """The loss is MSE / 2 + alpha (l1_ratio |w| + (1 - l1_ratio) w² / 2)."""

    alpha: float
    l1_ratio: float

    @property
    def l1(self) -> float:
        return self.alpha * self.l1_ratio

    @property
    def l2(self) -> float:
        return self.alpha * (1 - self.l1_ratio)


def solve_all(loss: Loss, penalties: list[Penalty]) -> np.ndarray:
    """A row of weights for each penalty.

    Each starts from the rung above it on a fixed ladder of alphas, never from another candidate:
    among redundant terms the optimum is not unique, and a score must not depend on its company.
    """
    weights = np.zeros((len(penalties), len(loss.covariance)))
    by_ratio = defaultdict(list)
    for position, penalty in sorted(enumerate(penalties), key=lambda item: -item[1].alpha):
        by_ratio[penalty.l1_ratio].append(position)
    strongest = np.abs(loss.covariance).max()
    for ratio, positions in by_ratio.items():
        if not ratio:
            weights[positions] = [loss.ridge(penalties[position].l2) for position in positions]
            continue
        rung, start = RUNG * strongest / ratio, np.zeros(weights.shape[1])
        for position in positions:
            while rung > penalties[position].alpha and rung * ratio > TOLERANCE * strongest:
                start = _minimise(loss, Penalty(rung, ratio), start)
                rung *= RUNG
            weights[position] = _minimise(loss, penalties[position], start)
    return weights


def _minimise(loss: Loss, penalty: Penalty, start: np.ndarray) -> np.ndarray:
    weights = start.copy()
    tolerance = TOLERANCE * np.abs(loss.covariance).max()
    settled = not weights.any()
    for _ in range(MAX_STEPS):
        active = weights.nonzero()[0]
        pull = loss.covariance - loss.times(active, weights[active]) - penalty.l2 * weights
        signs = np.sign(np.where(weights, weights, pull))
        if settled:
            excess = np.where(weights, 0, np.abs(pull) - penalty.l1)
            joining = (excess > tolerance).nonzero()[0]
            if not len(joining):
                break
            eager = joining[np.argsort(-excess[joining], kind="stable")[: 4 + len(active) // 2]]
            terms = np.concatenate([active, eager])
        else:
            terms = active
        terms, step = _newton_step(loss, penalty, terms, len(active), pull, signs)
        if settled and len(terms) == len(active):
            break  # only rounding error asked for more terms
        weights[terms], settled = _advance(loss, penalty, terms, weights[terms], step, pull[terms])
    return weights


def _newton_step(
    loss: Loss, penalty: Penalty, terms: np.ndarray, kept: int, pull: np.ndarray, signs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The step to the optimum for these signs, without newcomers that would go the wrong way."""
    while len(terms):
        step = loss.solve(terms, penalty.l2, pull[terms] - penalty.l1 * signs[terms])
        right = step * signs[terms] > 0
        right[:kept] = True
        if right.all():
            return terms, step
        terms = terms[right]
    return terms, np.zeros(0)


def _advance(
    loss: Loss,
    penalty: Penalty,
    terms: np.ndarray,
    weights: np.ndarray,
    step: np.ndarray,
    pull: np.ndarray,
) -> tuple[np.ndarray, bool]:
    """The new weights, and whether they are the optimum for their signs."""
    goal = weights + step
    flipped = goal * weights < 0
    if not flipped.any():
        return goal, True
    reach = np.full(len(terms), np.inf)
    reach[flipped] = -weights[flipped] / step[flipped]
    cautious = np.where(reach == reach.min(), 0, weights + reach.min() * step)
    bold = np.where(flipped, 0, goal)

    def change_in_loss(new: np.ndarray) -> float:
        move = new - weights
        curvature = loss.times(terms, move)[terms] + penalty.l2 * move
        return float(move @ (curvature / 2 - pull) + penalty.l1 * np.abs(new).sum())

    return min(cautious, bold, key=change_in_loss), False
