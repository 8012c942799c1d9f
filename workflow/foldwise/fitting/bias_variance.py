"""Split each candidate's squared error into bias, variance and, where it is known, noise."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.config.expression import Expression
from foldwise.config.source import Generate
from foldwise.fitting.curves import evenly
from foldwise.fitting.task import Task
from foldwise.search.problem import Params
from foldwise.search.threads import in_parallel
from foldwise.splitting.weights import Weights, among, deviation_of, mean_of

QUERY_ROWS = 1000
Parts = dict[str, np.ndarray]


def decompose(task: Task, candidates: list[Params]) -> tuple[Parts, dict[str, Any]]:
    """The parts for each candidate, and how they were measured."""
    generated = task.study.data.generate
    with np.errstate(over="ignore", invalid="ignore"):
        scaled = any(task.search.problem_for(params).scale.transform for params in candidates)
        if generated and task.split.roles.target == "y" and not scaled:
            return _from_fresh_noise(task, candidates, generated)
        return _from_resamples(task, candidates)


def _most_rows(task: Task) -> int:
    return 1000 if task.slow else 5000


def _from_fresh_noise(
    task: Task, candidates: list[Params], generated: Generate
) -> tuple[Parts, dict[str, Any]]:
    """Noise comes in mirrored pairs, which makes a linear model's mean prediction exact."""
    problem, split, truth = task.search.problem, task.split, Expression(generated.y)
    train = evenly(np.arange(problem.rows), _most_rows(task))
    expected = truth.evaluate(split.train.take(task.rows[train])).to_numpy(float)
    every_row = pd.concat([split.train, split.test]).sort_index()
    asked = every_row.take(evenly(np.arange(len(every_row)), QUERY_ROWS))
    pairs = 3 if task.slow else 50
    draws = np.random.RandomState(problem.seed).normal(0, generated.noise, (pairs, len(train)))
    targets = [expected + sign * draw for draw in draws for sign in (1, -1)]
    predictions = task.search.predict_each(candidates, train, targets, task.recipe.matrix(asked))
    errors = predictions - truth.evaluate(asked).to_numpy(float)
    parts = _parts(errors, (errors[::2] + errors[1::2]) / 2, split.weights_of(asked))
    parts["noise"] = np.full(len(candidates), generated.noise**2)
    return parts, {"method": "fresh noise", "samples": 2 * pairs, "rows": len(train)}


def _from_resamples(task: Task, candidates: list[Params]) -> tuple[Parts, dict[str, Any]]:
    """Bootstrap whole units, and predict the rows left out: in time, those of the last fold."""
    problem, folds = task.search.problem, task.folds
    pool = asked = np.arange(problem.rows)
    if folds.in_time:
        pool, asked = folds.train(len(folds) - 1), folds.validation(len(folds) - 1)
    pool, asked = folds.share_of(pool, _most_rows(task) / len(pool)), evenly(asked, QUERY_ROWS)
    units, unit_of = np.unique(folds.units[pool], return_inverse=True)
    samples = 4 if task.slow else 16
    random = np.random.RandomState(problem.seed)
    draws = random.multinomial(len(units), np.full(len(units), 1 / len(units)), samples)

    if task.slow:  # a model that follows single rows would take a row's copies for exact data
        draws = draws.clip(max=1)

    def errors_of(counts: np.ndarray) -> np.ndarray:
        train = np.repeat(pool, counts[unit_of])
        return task.search.predict(candidates, train, asked) - problem.target[asked]

    errors = np.array(list(in_parallel(errors_of, draws, task.threads)))
    unseen = np.array([~np.isin(folds.units[asked], units[counts > 0]) for counts in draws])
    if (often := unseen.sum(axis=0) > 1).sum() < 2:
        return {}, {}
    errors, weights = errors[..., often], among(problem.weights, asked[often])
    parts = _parts(errors, errors, weights, unseen[:, None, often])
    return parts, {"method": "bootstrap", "samples": samples, "rows": len(pool)}


def _parts(
    errors: np.ndarray, independent: np.ndarray, weights: Weights, counted: Any = True
) -> Parts:
    """From samples x candidates x rows. The mean of few samples has variance of its own."""
    samples = np.broadcast_to(counted, independent.shape).sum(axis=0)
    uncertainty = independent.var(axis=0, ddof=1, where=counted) / samples
    bias2 = mean_of(independent.mean(axis=0, where=counted) ** 2 - uncertainty, weights).clip(0)
    squares = np.square(errors).mean(axis=0, where=counted)
    se = deviation_of(squares.T, weights) / np.sqrt(squares.shape[1])
    return {"bias2": bias2, "variance": (mean_of(squares, weights) - bias2).clip(0), "se": se}
