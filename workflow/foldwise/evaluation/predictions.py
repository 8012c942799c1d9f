"""Predictions for new rows, with an interval and a note on what makes one doubtful."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from foldwise.config.estimators import importing_from
from foldwise.config.matching import match_column
from foldwise.errors import InputError, listed
from foldwise.evaluation.conformal import Band
from foldwise.features.recipe import Recipe
from foldwise.fitting.record import Record
from foldwise.reading.frames import plain_frame
from foldwise.reading.schema import conform
from foldwise.reading.table import read_new_rows
from foldwise.search.threads import predict_in_chunks
from foldwise.splitting.split import Split
from foldwise.store.pipelines import module_folders
from foldwise.store.study import StoredStudy

ADDED = ("prediction", "lower", "upper", "note")


def recipes_of(pipeline: Pipeline) -> list[Recipe]:
    if "features" in pipeline.named_steps:
        return [pipeline["features"].func]
    return [recipe for member in pipeline[-1].estimators_ for recipe in recipes_of(member)]


class Predictor:
    """With one of a stored study's models, by default the winner."""

    def __init__(self, stored: StoredStudy, model: str | None = None, threads: int = 1) -> None:
        self._stored, self._threads = stored, threads
        self._model = model or stored.summary["winner"]
        self._pipeline = stored.pipeline(self._model)
        self._recipes = recipes_of(self._pipeline)
        fields = {field.name: field for recipe in self._recipes for field in recipe.schema.fields}
        self._schema = replace(self._recipes[0].schema, fields=tuple(fields.values()))

    def for_file(self, path: Path) -> pd.DataFrame:
        """The file's cells as they were written, and the added columns."""
        written, typed = read_new_rows(path, self._schema, self._stored.study.data)
        names = list(written.columns)
        for place, name in enumerate(names):
            while (
                name in ADDED or name in names[:place] or (name != names[place] and name in names)
            ):
                name += "_input"
            names[place] = name
        return pd.concat([written.set_axis(names, axis=1), self._added(written, typed)], axis=1)

    def for_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The added columns alone, on the frame's index."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"give a DataFrame or a path, not {type(frame).__name__}.")
        given = plain_frame(frame)
        return self._added(given, conform(given, self._schema)).set_axis(frame.index)

    def _added(self, given: pd.DataFrame, typed: pd.DataFrame) -> pd.DataFrame:
        with importing_from(*module_folders(self._stored.folder)):
            predictions = predict_in_chunks(self._pipeline, typed, self._threads)
        notes = _notes(self._recipes, given, typed)
        columns = predictions, *self._band().around(predictions), notes
        return pd.DataFrame(dict(zip(ADDED, columns, strict=True)), given.index)

    def _band(self) -> Band:
        stored, interval = self._stored, self._stored.summary["prediction_interval"]
        if self._model == stored.summary["winner"]:
            return Band(interval["half_width"], interval["transform"])
        out_of_fold = Record.load(stored.folder, self._model).out_of_fold
        target = Split.load(stored.folder, columns=[]).train_target
        return Band.from_residuals(out_of_fold, target, interval["transform"])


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
                filled = _is_filled(written[cells]) if cells else False
                yield "read as missing", feature.name, gaps & filled
                yield "missing", feature.name, gaps & ~np.asarray(filled)


def _is_filled(cells: pd.Series) -> np.ndarray:
    blank = cells.str.strip().eq("") if cells.dtype == "str" else False
    return (cells.notna() & ~np.asarray(blank)).to_numpy()


def _notes(recipes: list[Recipe], written: pd.DataFrame, typed: pd.DataFrame) -> np.ndarray:
    by_row: dict[int, dict[str, list[str]]] = {}
    for kind, column, concerned in _doubts(recipes, written, typed):
        for row in np.flatnonzero(concerned).tolist():
            by_row.setdefault(row, {}).setdefault(kind, []).append(column)
    notes = np.full(len(typed), "", dtype=object)
    for row, doubts in by_row.items():
        notes[row] = "; ".join(f"{kind}: {listed(columns, 5)}" for kind, columns in doubts.items())
    return notes
