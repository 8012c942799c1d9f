"""A network of three hidden layers, trained by AdamW in cycles."""

from collections.abc import Iterator
from itertools import count, pairwise, product
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, RegressorMixin

from foldwise.features.smooth import SmoothInputs
from foldwise.splitting.weights import Weights, among, deviation_of, mean_of, or_ones

LAYERS = 3
CYCLES = 4
MOST_BINNED, BINS = 24, 8
BIN_SIZE = 0.3  # beside a column's standard deviation; more would make a smooth surface rough
MOST_ROWS = 100_000
MOST_STEPS, FEWEST_STEPS = 600, 60  # in a cycle
EPOCHS = 50  # in a cycle, between those
RATE, DECAY = 6e-3, 0.1

Layers = list[tuple[np.ndarray, np.ndarray]]


def _layers(flat: np.ndarray, sizes: list[int]) -> Layers:
    """Views of one array, which the optimizer updates as a whole."""
    parts = np.split(flat, np.cumsum([(a + 1) * b for a, b in pairwise(sizes)])[:-1])
    return [(one[:-b].reshape(-1, b), one[-b:]) for one, b in zip(parts, sizes[1:], strict=True)]


def forward(layers: Layers, x: np.ndarray) -> tuple[np.ndarray, list[np.ndarray], list[np.ndarray]]:
    """The output, each layer's input, and the gates of the SiLUs between them."""
    inputs, gates = [x], []
    for weights, bias in layers[:-1]:
        z = inputs[-1] @ weights
        z += bias
        gate = np.tanh(0.5 * z)
        gate += 1
        gate *= 0.5
        z *= gate
        inputs.append(z)
        gates.append(gate)
    return (inputs[-1] @ layers[-1][0] + layers[-1][1])[:, 0], inputs, gates


def backward(
    layers: Layers,
    inputs: list[np.ndarray],
    gates: list[np.ndarray],
    slopes: np.ndarray,
    into: Layers,
) -> None:
    """From the loss's `slopes` at the output, its gradient."""
    slopes = slopes[:, None]
    for at in reversed(range(len(layers))):
        np.matmul(inputs[at].T, slopes, out=into[at][0])
        slopes.sum(axis=0, out=into[at][1])
        if at:
            slopes = slopes @ layers[at][0].T
            through = 1 - gates[at - 1]
            through *= inputs[at]
            through += gates[at - 1]
            slopes *= through


class Perceptron(RegressorMixin, BaseEstimator):
    """The mean of `seeds` networks, which are to predict the target's `aim`: mean or median."""

    def __init__(
        self,
        cycles: int = CYCLES,
        width: int = 64,
        aim: str = "mean",
        seeds: int = 1,
        random_state: int = 1,
    ) -> None:
        self.cycles = cycles
        self.width = width
        self.aim = aim
        self.seeds = seeds
        self.random_state = random_state

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: Weights = None) -> Self:
        rows = np.random.RandomState(self.random_state).permutation(len(y))[:MOST_ROWS]
        x, y, weights = x[rows], y[rows], or_ones(among(sample_weight, rows), len(rows))
        self.inputs_ = SmoothInputs.of(x, y)
        some = self.inputs_(x[:4000])
        edges = [np.unique(np.quantile(one, np.linspace(0, 1, BINS + 1))) for one in some.T]
        binned = [at for at, one in enumerate(edges) if len(one) > 3][:MOST_BINNED]
        bins = [(at, low, high - low) for at in binned for low, high in pairwise(edges[at])]
        self.bins_ = np.reshape(bins, (-1, 3)).T
        self.level_, self.unit_ = mean_of(y, weights), deviation_of(y, weights)
        y = (y - self.level_) / (self.unit_ or 1)
        data = self._features(x), y.astype(np.float32), weights.astype(np.float32)
        runs = (delayed(list)(self._trained(*data, turn)) for turn in range(self.seeds))
        self.networks_ = Parallel(require="sharedmem")(runs)
        return self

    def _features(self, x: np.ndarray) -> np.ndarray:
        """Each column, and how far it has come through each of its quantile bins."""
        scaled = self.inputs_(x).astype(np.float32)
        columns, lows, widths = self.bins_.astype(np.float32)
        shares = ((scaled[:, columns.astype(int)] - lows) / widths.clip(1e-12)).clip(0, 1) - 0.5
        return np.hstack([scaled, BIN_SIZE * shares])

    def _trained(
        self, x: np.ndarray, y: np.ndarray, weights: np.ndarray, turn: int
    ) -> Iterator[Layers]:
        """The network at the end of each cycle."""
        random = np.random.default_rng([self.random_state, turn])
        sizes = [x.shape[1], *[self.width] * LAYERS, 1]
        size = sum((a + 1) * b for a, b in pairwise(sizes))
        flat, gradient, first, second = np.zeros((4, size), np.float32)
        layers, gradients = _layers(flat, sizes), _layers(gradient, sizes)
        for matrix, _ in layers:
            matrix[:] = random.normal(0, len(matrix) ** -0.5, matrix.shape)
        batch = int(np.clip(len(y) // 16, 32, 192))
        steps = int(np.clip(EPOCHS * len(y) // batch, FEWEST_STEPS, MOST_STEPS))
        shares = (np.arange(steps) + 1) / steps
        rates = (RATE * np.minimum(shares / 0.1, (1 - shares) / 0.9 + 0.01)).tolist()
        for cycle in range(self.cycles):
            passes = [random.permutation(len(y)) for _ in range(steps * batch // len(y) + 1)]
            batches = np.concatenate(passes)[: steps * batch].reshape(steps, batch)
            for step, rows, rate in zip(count(cycle * steps + 1), batches, rates):
                predicted, inputs, gates = forward(layers, x[rows])
                misses = predicted - y[rows]
                slopes = misses.clip(-0.1, 0.1) if self.aim == "median" else misses
                backward(layers, inputs, gates, slopes * weights[rows], gradients)
                first += 0.1 * (gradient - first)
                second += 0.02 * (gradient * gradient - second)
                flat *= 1 - rate * DECAY
                unbiased = (1 - 0.98**step) ** 0.5 / (1 - 0.9**step)
                flat -= rate * unbiased * first / (np.sqrt(second) + 1e-8)
            yield _layers(flat.copy(), sizes)

    def staged(self, x: np.ndarray, cycles: list[int]) -> np.ndarray:
        """Predictions after so many cycles each: the mean over the later half of those cycles."""
        features, ends = self._features(x), range(min(cycles) // 2, max(cycles))
        outputs = np.zeros((max(cycles), len(x)))
        for at, network in product(ends, self.networks_):
            outputs[at] += forward(network[at], features)[0] / self.seeds
        means = [outputs[last // 2 : last].mean(axis=0) for last in cycles]
        return self.level_ + self.unit_ * np.array(means)

    def predict(self, x: np.ndarray) -> np.ndarray:
        return self.staged(x, [self.cycles])[0]
