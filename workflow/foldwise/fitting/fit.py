"""Search one model, refit its best candidate, and measure what the report says about it."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from foldwise.config.catalog import FAMILIES
from foldwise.config.metrics import RMSE
from foldwise.fitting import complexity
from foldwise.fitting.bias_variance import decompose
from foldwise.fitting.curves import query_of, trace
from foldwise.fitting.failed import failed_pipeline
from foldwise.fitting.progress import tracked
from foldwise.fitting.record import PROBE_ROWS, Record
from foldwise.fitting.scores import FoldLosses, summarise
from foldwise.fitting.task import Task
from foldwise.search.family import Tables
from foldwise.search.problem import Params
from foldwise.search.search import params_text, reason_for
from foldwise.search.threads import in_parallel, keep_libraries_serial, predict_in_chunks

MAX_KEPT_PREDICTIONS = 25_000_000


@dataclass(frozen=True)
class Shard:
    """The search on some of the folds. `kept` has a fold's predictions for its curve's query."""

    errors: dict[int, FoldLosses]
    failures: dict[str, set[str]]
    kept: dict[int, np.ndarray]


def search_folds(task: Task, part: int = 0, parts: int = 1) -> Shard:
    search, folds = task.search, task.folds
    keep_libraries_serial()
    chosen, keep = range(part, len(folds), parts), _serves_the_curve(task)

    def with_probe(fold: int) -> np.ndarray:
        train = folds.train(fold)
        return search.predict(task.candidates, train, query_of(task, train, folds.validation(fold)))

    if keep:
        predictions = in_parallel(with_probe, chosen, task.threads)
    else:
        predictions = search.out_of_fold(task.candidates, folds, chosen)
    errors: dict[int, FoldLosses] = {}
    kept: dict[int, np.ndarray] = {}
    predictions = tracked(predictions, len(chosen), "fold", task.say)
    for fold, predicted in zip(chosen, predictions, strict=True):
        rows = folds.validation(fold)
        missed = predicted[:, -len(rows) :] - search.problem.target[rows]
        errors[fold] = FoldLosses.of(missed, rows, task.scoring, folds)
        kept |= {fold: predicted} if keep else {}
    return Shard(errors, dict(search.failures), kept)


def _serves_the_curve(task: Task) -> bool:
    """Whether the search should also answer for the curve's last point, to spare it those fits.

    Candidates that share their work answer for a few more rows at almost no cost.
    """
    candidates, folds = task.candidates, task.folds
    asked = len(candidates) * (folds.labels.size + len(folds) * PROBE_ROWS)
    cheap = len(candidates) == 1 or all(map(task.search.is_fast, candidates))
    slow = FAMILIES[task.settings.family].slow
    return slow and cheap and not folds.leave_one_out and asked <= MAX_KEPT_PREDICTIONS


def fit_model(task: Task, shards: Sequence[Shard] = ()) -> tuple[Record, Pipeline]:
    """A model that cannot be fitted gives a record that says why, so that the study goes on."""
    record = Record(task.name, task.settings.family)
    try:
        shards = shards or [search_folds(task)]
        record = _scored(task, record, shards)
        if np.isfinite(record.cv_score).any():
            kept = {fold: one for shard in shards for fold, one in shard.kept.items()}
            return record, _complete(task, record, kept)
        failure = record.notes[0]
    except (OSError, MemoryError):
        raise  # a full disk or memory is no property of the model
    except (Exception, SystemExit) as error:
        logging.getLogger(__name__).exception("%s failed", task.name)
        failure = reason_for(error)
    return replace(record, failure=failure), failed_pipeline(failure)


def _scored(task: Task, record: Record, shards: Sequence[Shard]) -> Record:
    errors = {fold: part for shard in shards for fold, part in shard.errors.items()}
    scores = summarise((errors[fold] for fold in range(len(task.folds))), task.folds, task.scoring)
    params = [params_text(candidate) for candidate in task.candidates]
    order = complexity.simplest_first(task)
    ranked = np.nan_to_num(scores["cv_score"], nan=np.inf)

    def note(text: str) -> str:
        reasons = set().union(*(shard.failures.get(text, set()) for shard in shards))
        return min(reasons, default="its predictions were not finite")

    return replace(
        record,
        params=params,
        notes=[note(text) if np.isinf(ranked[at]) else "" for at, text in enumerate(params)],
        best=min(order, key=lambda position: ranked[position]),
        simplest_first=order,
        features=[] if task.settings.is_floor else list(task.recipe.origins),
        sources=task.recipe.sources,
        searched_rows=len(task.rows),
        slow=task.slow,
        default_search=not task.settings.params,
        ignores_weights=task.ignores_weights,
        **scores,
    )


def _complete(task: Task, record: Record, kept: dict[int, np.ndarray]) -> Pipeline:
    """Fill in the record from the best candidate's fits."""
    split, folds, problem = task.split, task.folds, task.search.problem
    keep_libraries_serial()
    best = task.candidates[record.best]
    pipeline = task.fit(best)
    record.edges = [] if task.settings.is_floor else complexity.edges(task, best)
    record.on_train = np.full(len(split.train), np.nan)
    record.on_train[task.rows] = predict_in_chunks(pipeline[1:], problem.matrix, task.threads)
    record.on_test = _on_test(task, best, pipeline)
    earlier, later = folds.lead_in()
    record.lead_in = np.full(len(split.train) if len(later) else 0, np.nan)
    if len(later):
        record.lead_in[task.rows[later]] = task.search.predict([best], earlier, later)[0]

    curve = trace(task, best, {fold: one[record.best] for fold, one in kept.items()})
    record.curve_errors, record.curve_sizes = curve.errors, curve.sizes
    record.curve_rows = task.rows[curve.rows]
    record.out_of_fold = np.full(split.folds.labels.shape, np.nan)
    if folds.leave_one_out:  # the curve has other folds
        by_fold = [one[0] for one in task.search.out_of_fold([best], folds, range(len(folds)))]
    else:
        errors = enumerate(curve.validation_errors())
        by_fold = [problem.target[folds.validation(fold)] + error for fold, error in errors]
    for fold, predicted in enumerate(by_fold):
        record.out_of_fold[folds.repeat_of(fold), task.rows[folds.validation(fold)]] = predicted
        if record.family == "mean":  # so that it can be ranked on any other model's rows
            record.out_of_fold[folds.repeat_of(fold), split.folds.validation(fold)] = predicted[0]

    learned = getattr(pipeline[-1], "regressor_", pipeline[1:])
    diagnostics: dict[str, Callable[[], Tables]] = {
        "learning curve": lambda: curve.tables(folds, task.scoring),
        "complexity curves": lambda: _along_complexity(task, record, kept),
        "description": lambda: task.search.family.describe(
            learned, best, task.search.problem_for(best)
        ),
    }
    for name, tables in diagnostics.items():
        try:
            record.tables |= tables()
        except Exception:  # the model and its scores are sound without it
            logging.getLogger(__name__).exception("The %s of %s failed", name, task.name)
            record.undrawn.append(name)
    return pipeline


def _on_test(task: Task, best: Params, fitted: Pipeline) -> np.ndarray:
    """Each horizon is predicted by a fit on all rows before it, as a fold is."""
    split, horizon = task.split, task.study.split.horizon
    starts: Any = (
        np.unique(split.test_units, return_index=True)[1][horizon::horizon] if horizon else []
    )

    def predicted(span: tuple[int, int]) -> np.ndarray:
        start, stop = span
        later = replace(task, split=split.with_test_rows(start), threads=1) if start else task
        pipeline, rows = later.fit(best) if start else fitted, split.test[start:stop]
        return predict_in_chunks(pipeline[1:], later.recipe.matrix(rows), later.threads)

    spans = pairwise([0, *starts, len(split.test)])
    return np.concatenate(list(in_parallel(predicted, spans, task.threads)))


def _along_complexity(task: Task, record: Record, kept: dict[int, np.ndarray]) -> Tables:
    if FAMILIES[record.family].in_time:  # no season is more flexible than another
        return {}
    variations = complexity.variations(task, record)
    variants = complexity.variants_in(variations, record.best)

    def bias_and_variance() -> Tables:
        # Only squared error falls into these, and they are drawn only along a parameter.
        if task.scoring.metric != RMSE or task.costly or (task.slow and not variations):
            return {}
        parts, record.bias_variance = decompose(task, [task.candidates[one] for one in variants])
        rows = [
            {"params": record.params[one]} | {name: float(part[at]) for name, part in parts.items()}
            for at, one in enumerate(variants)
        ]
        return {"bias_variance": rows}

    def errors() -> Tables:
        return complexity.trace_variations(task, record, variations, kept)

    # Side by side, since the first is a single fit.
    first, second = in_parallel(lambda work: work(), [errors, bias_and_variance], task.threads)
    return first | second
