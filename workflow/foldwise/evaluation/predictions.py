"""Predictions for a file of new rows, with an interval and a note on what makes one doubtful."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from foldwise.evaluation.conformal import Band
from foldwise.features.recipe import Recipe
from foldwise.fitting.saved import predict_in_chunks
from foldwise.study.columns import match_column
from foldwise.study.errors import listed

ADDED = ("prediction", "lower", "upper", "note")


def recipes_of(pipeline: Pipeline) -> list[Recipe]:
    if "features" in pipeline.named_steps:
        return [pipeline["features"].func]
    return [recipe for member in pipeline[-1].estimators_ for recipe in recipes_of(member)]


def predict_rows(
    pipeline: Pipeline, band: Band, written: pd.DataFrame, typed: pd.DataFrame, threads: int
) -> pd.DataFrame:
    """`written` is the file's cells as they were, and `typed` its features as in training."""
    predictions = predict_in_chunks(pipeline, typed, threads)
    notes = _notes(recipes_of(pipeline), written, typed)
    added = dict(zip(ADDED, (predictions, *band.around(predictions), notes), strict=True))
    names = list(written.columns)
    for place, name in enumerate(names):
        while name in ADDED or name in names[:place] or (name != names[place] and name in names):
            name += "_input"
        names[place] = name
    return pd.concat([written.set_axis(names, axis=1), pd.DataFrame(added, written.index)], axis=1)


def _doubts(
    recipes: list[Recipe], written: pd.DataFrame, typed: pd.DataFrame
) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each kind of doubt, the column that raises it and the rows that it concerns."""
    seen: set[str] = set()
    for recipe in recipes:
        fresh = [feature for feature in recipe.features if feature.name not in seen]
        values = recipe.values(typed) if fresh else {}
        for feature in fresh:
            seen.add(feature.name)
            column = values[feature.name]
            kind = "unseen category" if feature.kind == "category" else "outside the training range"
            yield kind, feature.name, feature.is_novel(column)
            if (gaps := column.isna().to_numpy()).any():
                cells = match_column(feature.name, written.columns)
                filled = written[cells].str.strip().ne("").to_numpy() if cells else False
                yield "read as missing", feature.name, gaps & filled
                yield "missing", feature.name, gaps & ~np.asarray(filled)


def _notes(recipes: list[Recipe], written: pd.DataFrame, typed: pd.DataFrame) -> np.ndarray:
    by_row: dict[int, dict[str, list[str]]] = {}
    for kind, column, concerned in _doubts(recipes, written, typed):
        for row in np.flatnonzero(concerned).tolist():
            by_row.setdefault(row, {}).setdefault(kind, []).append(column)
    notes = np.full(len(typed), "", dtype=object)
    for row, doubts in by_row.items():
        notes[row] = "; ".join(f"{kind}: {listed(columns, 5)}" for kind, columns in doubts.items())
    return notes
