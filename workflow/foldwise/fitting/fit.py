"""Search one model, refit its best candidate, and measure what the report says about it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.pipeline import Pipeline

from foldwise.fitting import complexity
from foldwise.fitting.bias_variance import decompose
from foldwise.fitting.curves import trace
from foldwise.fitting.progress import tracked
from foldwise.fitting.record import Record
from foldwise.fitting.saved import failed_pipeline, predict_in_chunks
from foldwise.fitting.scores import FoldErrors, summarise
from foldwise.fitting.task import Task
from foldwise.search.family import Tables
from foldwise.search.search import params_text, reason_for
from foldwise.search.threads import keep_libraries_serial


@dataclass(frozen=True)
class Shard:
    """The search on some of the folds."""

    errors: dict[int, FoldErrors]
    failures: dict[str, set[str]]


def search_folds(task: Task, part: int = 0, parts: int = 1) -> Shard:
    search, folds = task.search, task.folds
    keep_libraries_serial()
    chosen = range(part, len(folds), parts)
    predictions = search.out_of_fold(task.candidates, folds, chosen)
    label = f"{task.label} search of {len(task.candidates)} candidates, folds"
    errors = {}
    for fold, predicted in zip(chosen, tracked(predictions, len(chosen), label), strict=True):
        rows = folds.validation(fold)
        errors[fold] = FoldErrors.of(predicted - search.problem.target[rows], folds.blocks[rows])
    return Shard(errors, dict(search.failures))


def fit_model(task: Task, shards: Sequence[Shard] = ()) -> tuple[Record, Pipeline]:
    """A model that cannot be fitted gives a record that says why, so that the study goes on."""
    record = Record(task.name, task.settings.family)
    try:
        record = _scored(task, record, shards or [search_folds(task)])
        if np.isfinite(record.cv_rmse).any():
            return record, _complete(task, record)
        failure = record.notes[0]
    except OSError:
        raise  # a full disk is no property of the model
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", task.name)
        failure = reason_for(error)
    return replace(record, failure=failure), failed_pipeline(failure)


def _scored(task: Task, record: Record, shards: Sequence[Shard]) -> Record:
    errors = {fold: part for shard in shards for fold, part in shard.errors.items()}
    scores = summarise((errors[fold] for fold in range(len(task.folds))), task.folds)
    params = [params_text(candidate) for candidate in task.candidates]
    order = complexity.simplest_first(task)
    ranked = np.nan_to_num(scores["cv_rmse"], nan=np.inf)

    def note(text: str) -> str:
        reasons = set().union(*(shard.failures.get(text, set()) for shard in shards))
        return min(reasons, default="its predictions were not finite")

    return replace(
        record,
        params=params,
        notes=[note(text) if np.isinf(ranked[at]) else "" for at, text in enumerate(params)],
        best=min(order, key=lambda position: ranked[position]),
        simplest_first=order,
        features=list(task.recipe.origins),
        sources=task.recipe.sources,
        searched_rows=len(task.rows),
        slow=task.slow,
        default_search=not task.settings.params,
        **scores,  # type: ignore[arg-type]
    )


def _complete(task: Task, record: Record) -> Pipeline:
    """Fill in the record from the best candidate's fits."""
    split, folds, problem = task.split, task.folds, task.search.problem
    keep_libraries_serial()
    best = task.candidates[record.best]
    pipeline = task.fit(best)
    record.edges = complexity.edges(task, best)
    record.on_train = np.full(len(split.train), np.nan)
    record.on_train[task.rows] = predict_in_chunks(pipeline[1:], problem.matrix, task.threads)
    record.on_test = predict_in_chunks(pipeline[1:], task.recipe.matrix(split.test), task.threads)

    curve = trace(task, best)
    record.curve_errors, record.curve_sizes = curve.errors, curve.sizes
    record.out_of_fold = np.full(split.folds.labels.shape, np.nan)
    if folds.leave_one_out:  # the curve has other folds
        by_fold = [one[0] for one in task.search.out_of_fold([best], folds, range(len(folds)))]
    else:
        errors = enumerate(curve.validation_errors())
        by_fold = [problem.target[folds.validation(fold)] + error for fold, error in errors]
    for fold, predicted in enumerate(by_fold):
        record.out_of_fold[folds.repeat_of(fold), task.rows[folds.validation(fold)]] = predicted

    learned = getattr(pipeline[-1], "regressor_", pipeline)
    record.tables = (
        curve.tables(folds)
        | _along_complexity(task, record)
        | task.search.family.describe(learned, best, problem)
    )
    return pipeline


def _along_complexity(task: Task, record: Record) -> Tables:
    ladders = complexity.ladders(task, record)
    rungs = complexity.rungs_of(ladders, record.best)
    parts, record.bias_variance = decompose(task, [task.candidates[rung] for rung in rungs])
    rows = [
        {"params": record.params[rung]} | {name: float(part[at]) for name, part in parts.items()}
        for at, rung in enumerate(rungs)
    ]
    return complexity.climb(task, record, ladders) | {"bias_variance": rows}
