"""A Gaussian process with a Matérn kernel, and a length for each column."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, RegressorMixin

from foldwise.features.smooth import SmoothInputs
from foldwise.splitting.weights import Weights, among, deviation_of, mean_of, or_ones

TUNED_ROWS, ITERATIONS = 500, 20
EXACT_ROWS, CENTRES, MOST_ROWS = 2000, 1000, 20_000
ROUGH_ROWS, ROUGH_NOISE, ROUGH_POWER = 5000, 0.03, 0.3
LENGTH_PRIOR = 1.5  # the standard deviation of a length's logarithm


def _distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    squares = a @ (-2 * b.T)
    squares += np.square(a).sum(axis=1)[:, None]
    squares += np.square(b).sum(axis=1)
    return np.sqrt(squares.clip(0, out=squares), out=squares)


def covariances(a: np.ndarray, b: np.ndarray, shape: str) -> np.ndarray:
    distances = _distances(a, b)
    if shape == "rough":
        return np.exp(np.negative(distances, out=distances), out=distances)
    decay = np.exp(-distances)
    distances += 1
    return np.multiply(distances, decay, out=distances)


def surprise(
    logs: np.ndarray, x: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Minus the log marginal likelihood, at the best amplitude, and its gradient.

    `logs` are those of each column's scale, and last that of the noise's share.
    """
    scaled, noise = x * np.exp(logs[:-1]), np.exp(logs[-1]) / weights
    distances = _distances(scaled, scaled)
    decay = np.exp(-distances)
    covariance = (1 + distances) * decay
    covariance.flat[:: len(y) + 1] += noise
    factor = cho_factor(covariance.T, lower=True, overwrite_a=True, check_finite=False)
    dual, volume = cho_solve(factor, y, check_finite=False), np.log(factor[0].diagonal()).sum()
    amplitude = y @ dual / len(y)
    inverse = np.tril(lapack.dpotri(factor[0], lower=True, overwrite_c=True)[0])
    slopes = inverse + inverse.T - np.outer(dual, dual / amplitude)
    on_noise = (inverse.diagonal() - dual**2 / amplitude) @ noise / 2
    slopes *= decay
    on_scales = ((slopes @ scaled) * scaled).sum(axis=0) - slopes.sum(axis=1) @ scaled**2
    offsets = (logs[:-1] - logs[:-1].mean()) / LENGTH_PRIOR
    value = volume + len(y) * np.log(amplitude) / 2 + offsets @ offsets / 2
    return value, np.append(on_scales + offsets / LENGTH_PRIOR, on_noise)


class GaussianProcess(RegressorMixin, BaseEstimator):
    """On many rows it is Nyström's approximation.

    A `smooth` one has the order 3/2, and `noise` times the likeliest noise. A `rough` one has the
    order 1/2, more even lengths and little noise, and follows single rows as their neighbours do.
    """

    carries = "their features, for its Gaussian process to compare a new row with"

    def __init__(self, shape: str = "smooth", noise: float = 1.0, random_state: int = 1) -> None:
        self.shape = shape
        self.noise = noise
        self.random_state = random_state

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: Weights = None) -> Self:
        return self.solve(*self.tune(x, y, sample_weight), [self.noise])

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.predict_each(x)[0]

    def tune(
        self, x: np.ndarray, y: np.ndarray, weights: Weights
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Learn the lengths and the noise, and give the rows as `solve` takes them."""
        rows = np.random.RandomState(self.random_state).permutation(len(y))[:MOST_ROWS]
        x, y, own = x[rows], y[rows], or_ones(among(weights, rows), len(rows)).clip(1e-6)
        self.level_, self.unit_ = mean_of(y, own), deviation_of(y, own)
        y, some = (y - self.level_) / (self.unit_ or 1), slice(TUNED_ROWS)
        ways = [SmoothInputs.of(x, y)]
        ways += [SmoothInputs.of(x, y, straighten=False)] if ways[0].skewed else []
        tuned = [(*_likeliest(inputs(x[some]), y[some], own[some]), inputs) for inputs in ways]
        _, self.likeliest_, self.inputs_ = min(tuned, key=lambda one: one[0])
        return self.inputs_(x), y, own

    def solve(
        self, x: np.ndarray, y: np.ndarray, weights: np.ndarray, noises: Sequence[float]
    ) -> Self:
        self.scales_, noise, most = self.likeliest_[:-1], self.likeliest_[-1], EXACT_ROWS
        if self.shape == "rough":
            even, noise, most = self.scales_**ROUGH_POWER, ROUGH_NOISE, ROUGH_ROWS
            self.scales_ = even * np.linalg.norm(self.scales_) / np.linalg.norm(even)
        x = x * self.scales_
        self.centres_ = x if len(x) <= most else x[:CENTRES]
        solved = _exact if len(x) <= most else _by_centres
        self.duals_ = self.unit_ * solved(
            x, y, weights, noise * np.array(noises, float), self.shape
        )
        return self

    def predict_each(self, x: np.ndarray) -> np.ndarray:
        """Noises x rows."""
        parts = np.array_split(self.inputs_(x) * self.scales_, len(x) // 200 + 1)
        blocks = (covariances(self.centres_, one, self.shape) for one in parts)
        # One product for each noise, so that its rounding does not depend on its company.
        return self.level_ + np.hstack([[dual @ one for dual in self.duals_] for one in blocks])


def _likeliest(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The least surprise, and the scales and the noise that give it."""
    width = x.shape[1]
    start = np.append(np.full(width, -np.log(1.5 * width**0.5)), -3)
    if not y.any():
        return 0, np.exp(start)

    def tamed(logs: np.ndarray) -> tuple[float, np.ndarray]:
        """The first step is the gradient. A sum over rows would leap to no noise, and stay."""
        value, gradient = surprise(logs, x, y, weights)
        return 5 * value / len(y), 5 * gradient / len(y)

    bounds, options = [*[(-8, 3)] * width, (-16, 4)], {"maxfun": ITERATIONS, "ftol": 2e-3}
    best = minimize(tamed, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options)
    return best.fun, np.exp(best.x)


def _exact(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, noises: np.ndarray, shape: str
) -> np.ndarray:
    covariance = covariances(x, x, shape)
    if len(x) > EXACT_ROWS and noises.min() > 0.01:  # such noise dwarfs the rounding
        covariance = covariance.astype(np.float32)
    return np.array([_solved(covariance, one / weights + 1e-9, y) for one in noises])


def _by_centres(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, noises: np.ndarray, shape: str
) -> np.ndarray:
    centres, products, sums = x[:CENTRES], np.zeros((CENTRES, CENTRES)), np.zeros(CENTRES)
    for rows in np.array_split(np.arange(len(x)), len(x) // 2000 + 1):
        block = covariances(x[rows], centres, shape)
        sums += (weights[rows] * y[rows]) @ block
        block *= np.sqrt(weights[rows, None])
        products += block.T @ block
    among_centres, jitter = covariances(centres, centres, shape), 1e-13 * products.trace()
    return np.array([_solved(products + one * among_centres, jitter, sums) for one in noises])


def _solved(matrix: np.ndarray, diagonal: np.ndarray | float, right: np.ndarray) -> np.ndarray:
    matrix = matrix.copy()
    matrix.flat[:: len(right) + 1] += diagonal
    factor = cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    return cho_solve(factor, right.astype(matrix.dtype), check_finite=False)
