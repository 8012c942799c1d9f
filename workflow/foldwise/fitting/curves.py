"""Learning curves: the best candidate on growing shares of each fold's training rows."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from foldwise.fitting.progress import tracked
from foldwise.fitting.record import PROBE_ROWS
from foldwise.fitting.scores import Scoring
from foldwise.fitting.task import Task
from foldwise.search.problem import Params
from foldwise.search.threads import in_parallel
from foldwise.splitting.folds import Folds

SHARES = np.linspace(0.1, 1, 5)
MIDDLE = 2  # the share from which the outlook is judged
WORTHWHILE_GAIN = 0.02
FRUGAL_SHARE_OF_FOLDS = 0.3


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(int)]


@dataclass(frozen=True)
class Curve:
    """`sizes` is shares x folds x (training, probe, validation) rows.

    `errors` has, for each share and fold in turn, the errors on a probe of the training rows and
    then on the validation rows; there are none where a fit was skipped. `rows` has their rows. A
    blend's curve is its members' errors, mixed. `on_train` is by measure, and beats the probe's.
    """

    errors: np.ndarray
    rows: np.ndarray
    sizes: np.ndarray
    on_train: dict[str, np.ndarray] | None = None

    @property
    def measured(self) -> np.ndarray:
        return self.sizes[..., 2] > 0

    def _parts(self, values: np.ndarray) -> list[np.ndarray]:
        return np.split(values, np.cumsum(self.sizes[..., 1:])[:-1])

    def validation_errors(self) -> list[np.ndarray]:
        """Each fold's, with all of its training rows."""
        return self._parts(self.errors)[1::2][-self.sizes.shape[1] :]

    def only(self, measured: np.ndarray) -> "Curve":
        kept = np.repeat(measured, self.sizes[..., 1:].sum(axis=2).ravel())
        sizes = self.sizes.copy()
        sizes[~measured, 1:] = 0
        return Curve(self.errors[kept], self.rows[kept], sizes)

    def tables(self, folds: Folds, scoring: Scoring) -> dict[str, list[dict[str, Any]]]:
        parts = list(zip(self._parts(self.errors), self._parts(self.rows), strict=True))
        last = parts[1::2][-self.sizes.shape[1] :]
        weights = np.array(
            [scoring.weights[at].sum() if folds.leave_one_out else 1 for _, at in last]
        )
        rows = self.sizes[..., 0].mean(axis=1).round().astype(int)
        points: list[dict[str, Any]] = [{"train_rows": int(count)} for count in rows]
        for name, measure in reversed(scoring.measures.items()):  # the metric's own scores stay
            scores = [measure.score(errors, at) if len(at) else 0 for errors, at in parts]
            train, validation = np.reshape(scores, (len(SHARES), -1, 2)).transpose(2, 0, 1)
            train = self.on_train[name] if self.on_train else train
            pooled_root = folds.leave_one_out and measure.metric.root
            power = 2 if pooled_root else 1
            for at, point in enumerate(points):
                point[f"train_{name}"] = self._mean(train**power, at, weights) ** (1 / power)
                point[f"cv_{name}"] = self._mean(validation**power, at, weights) ** (1 / power)
        for point, scores, some in zip(points, validation, self.measured, strict=True):
            spread = np.std(scores[some] if some.sum() > 1 else validation[-1], ddof=1)
            point["cv_se"] = float(spread / np.sqrt(min(some.sum(), folds.per_repeat)))

        before, after = validation[[MIDDLE, -1]][:, self.measured[MIDDLE]]
        drawn = [points[at]["cv_score"] for at in (0, MIDDLE, -1)]
        outlook = _outlook(before, after, drawn, min(len(before), folds.per_repeat))
        span = {"from_rows": int(rows[MIDDLE]), "to_rows": int(rows[-1])}
        return {"learning_curves": points, "more_rows": [outlook | span] if outlook else []}

    def _mean(self, values: np.ndarray, at: int, weights: np.ndarray) -> float:
        """Skipped folds are taken to differ from the others as they do at the full size."""
        some = self.measured[at]
        here, full = np.average(values[[at, -1]][:, some], axis=1, weights=weights[some])
        shift = 0 if some.all() else np.average(values[-1], weights=weights) - full
        return float(np.maximum(here + shift, 0))


def _outlook(
    before: np.ndarray, after: np.ndarray, drawn: list[float], folds: int
) -> dict[str, Any]:
    """Whether the last doubling of the rows lowered the error, as `drawn` and by fold alike."""
    if not np.isfinite([*before, *after, *drawn]).all() or not (np.median(before) and drawn[1]):
        return {}
    # Medians, since one wild fold says nothing about more rows. 1.86 MAD is their standard error.
    gains, gain = (before - after) / np.median(before), 1 - drawn[2] / drawn[1]
    typical = np.median(gains)
    margin = 2 * 1.86 * np.median(np.abs(gains - typical)) / np.sqrt(folds)
    if min(gain, typical) > WORTHWHILE_GAIN and typical > margin and drawn[2] < drawn[0]:
        return {"outlook": "helps", "gain": gain}
    flat = max(gain, typical) <= WORTHWHILE_GAIN and margin < 2 * WORTHWHILE_GAIN
    return {"outlook": "flat" if flat else "unclear", "gain": gain}


def query_of(task: Task, train: np.ndarray, validation: np.ndarray) -> np.ndarray:
    """Predicting every training row would cost a slow model as much again as fitting it."""
    return np.concatenate([evenly(train, PROBE_ROWS) if task.slow else train, validation])


def trace(task: Task, best: Params, kept: dict[int, np.ndarray]) -> Curve:
    """`kept` has what the search predicted for a fold's query, with all of its training rows."""
    folds, target, measures = task.folds.coarse(), task.scoring.target, task.scoring.measures
    some = max(round(FRUGAL_SHARE_OF_FOLDS * folds.per_repeat), 2) if task.frugal else len(folds)
    traced = evenly(np.arange(len(folds)), some)

    def point(case: tuple[float, int]) -> tuple[np.ndarray, np.ndarray, list[int], list[float]]:
        share, fold = case
        train, validation = folds.share_of(folds.train(fold), share), folds.validation(fold)
        on_one_fold = task.costly and share != SHARES[MIDDLE]
        if share < 1 and fold not in (traced[-1:] if on_one_fold else traced):
            return np.zeros(0), train[:0], [len(train), 0, 0], [0] * len(measures)
        query = query_of(task, train, validation)
        known = kept.get(fold) if share == 1 else None
        predicted = task.search.predict([best], train, query)[0] if known is None else known
        errors, scored = predicted - target[query], len(query) - len(validation)
        probe = evenly(np.arange(scored), PROBE_ROWS)
        stored = np.concatenate([probe, np.arange(scored, len(query))])
        on_train = [one.score(errors[:scored], query[:scored]) for one in measures.values()]
        return errors[stored], query[stored], [len(train), len(probe), len(validation)], on_train

    cases = list(product(SHARES, range(len(folds))))[::-1]  # the longest fits first
    points = tracked(in_parallel(point, cases, task.threads), len(cases), "curve", task.say)
    errors, rows, sizes, on_train = zip(*reversed(list(points)), strict=True)
    shape = len(SHARES), len(folds), -1
    by_measure = dict(zip(measures, np.reshape(on_train, shape).transpose(2, 0, 1), strict=True))
    return Curve(np.concatenate(errors), np.concatenate(rows), np.reshape(sizes, shape), by_measure)
