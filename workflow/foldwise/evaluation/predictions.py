"""Predictions for new rows, with an interval and a note on what makes one doubtful."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from foldwise.config.estimators import importing_from
from foldwise.config.matching import match_column
from foldwise.errors import InputError, listed
from foldwise.evaluation.band import Band, columns_of
from foldwise.evaluation.forecast import Forecast
from foldwise.features.recipe import Recipe
from foldwise.features.slots import UNSEEN, as_numbers
from foldwise.fitting.final import pipeline_to_use
from foldwise.fitting.record import Record
from foldwise.reading.column_names import locate
from foldwise.reading.frames import plain_frame
from foldwise.reading.schema import Schema, conform
from foldwise.reading.table import read_new_rows
from foldwise.search.threads import predict_in_chunks
from foldwise.splitting.split import Split
from foldwise.store.files import read_json
from foldwise.store.pipelines import module_folders
from foldwise.store.study import StoredStudy

ADDED = ("prediction", "lower", "upper", "note")
OUTSIDE = "outside the training range"
FAR = 0.5  # of a feature's range
LATER = 20  # new rows are expected to be later, so a time must be so much farther to count
Doubt = tuple[str, str, np.ndarray]
"""Its kind, the column that raises it and the rows that it concerns."""


def recipes_of(pipeline: Pipeline) -> list[Recipe]:
    if "features" in pipeline.named_steps:
        return [pipeline["features"].func]
    return [recipe for member in pipeline[-1].estimators_ for recipe in recipes_of(member)]


class Predictor:
    """With one of a stored study's models, by default the winner."""

    def __init__(self, stored: StoredStudy, model: str | None = None, threads: int = 1) -> None:
        self._stored, self._threads = stored, threads
        self._model = model or stored.summary["winner"]
        self._pipeline = pipeline_to_use(stored, self._model, threads)
        self._recipes = recipes_of(self._pipeline)
        self._final = stored.summary["final"]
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
        time = self._final["forecast"] and self._final["forecast"]["time"]
        doubts, beyond = _doubts(self._recipes, given, typed, time)
        band, target = (
            self._band().allowing(self._final["target_range"] or []),
            self._stored.summary["design"]["target"],
        )
        impossible = band.within_bounds(predictions) != predictions
        doubts.append(("outside the bounds", target, impossible))
        sizes = band.sizes(predictions, columns_of(self._recipes, typed) if band.trees else {})
        if band.growth and self._final["forecast"]:
            later, leads, new = self._placed_in_time(given, typed, band.growth.reach)
            doubts, sizes, beyond = later + doubts, sizes * band.growth(leads), np.fmax(beyond, new)
        columns = (
            predictions,
            *self._ends(band, predictions, sizes, beyond),
            _notes(doubts, len(typed)),
        )
        return pd.DataFrame(dict(zip(ADDED, columns, strict=True)), given.index)

    def _placed_in_time(
        self, given: pd.DataFrame, typed: pd.DataFrame, reach: int
    ) -> tuple[list[Doubt], np.ndarray, np.ndarray]:
        """Doubts, leads, and which rows are of a new series. The model itself may need no time."""
        forecast = Forecast.stored(self._final["forecast"])
        if others := locate([one for one in forecast.columns if one not in typed], given.columns):
            description = read_json(self._stored.folder / "data" / "split.json")
            schema = Schema.from_json(json.dumps(description["schema"])).select(others)
            typed = pd.concat([typed, conform(given, schema)], axis=1)
        leads, missed = forecast.leads(typed), forecast.missed_times(typed)
        doubts = [
            ("beyond the horizon", forecast.time, leads > reach),
            ("new series", str(forecast.series), np.isnan(missed)),
            ("gap in its past", str(forecast.series), missed > 0),
        ]
        return doubts, np.where(leads > 0, leads, reach), np.isnan(missed)

    def _ends(
        self, band: Band, predictions: np.ndarray, sizes: np.ndarray, beyond: np.ndarray
    ) -> np.ndarray:
        """No out-of-fold error speaks for a row far outside the data, so any target is possible."""
        if not (seen := self._final["target_range"]):  # the intervals were learned without it
            return band.around(predictions, sizes)
        ends = band.around(predictions, sizes * (1 + np.minimum(beyond, FAR)))
        widest = np.array([np.minimum(ends[0], seen[0]), np.maximum(ends[1], seen[1])])
        return np.where(beyond > FAR, widest, ends)

    def _band(self) -> Band:
        stored = self._stored
        if self._model == stored.summary["winner"]:
            return Band.stored(stored.summary["prediction_interval"]["band"], stored.folder)
        from foldwise.evaluation.intervals import Intervals

        stored.require_own_rows()
        record, split = Record.load(stored.folder, self._model), Split.load(stored.folder)
        return Intervals.learned(record, split, stored.study, self._threads).band


def _doubts(
    recipes: list[Recipe], written: pd.DataFrame, typed: pd.DataFrame, time: str | None
) -> tuple[list[Doubt], np.ndarray]:
    """And by how many of its own ranges each row's farthest feature is outside."""
    doubts: list[Doubt] = []
    seen: set[str] = set()
    farthest = np.zeros(len(typed))
    for recipe in recipes:
        fresh = [feature for feature in recipe.features if feature.name not in seen]
        values = recipe.values(typed) if fresh else {}
        for feature in fresh:
            seen.add(name := feature.name)
            if feature.kind == "category":
                doubts.append(("unseen category", name, feature.columns(values[name])[0] == UNSEEN))
            else:
                beyond = feature.beyond(values[name])
                if name == time:  # a later time is the point, and has a lead instead
                    beyond[as_numbers(values[name]) > feature.span[1]] = 0
                doubts.append((f"just {OUTSIDE}", name, (beyond > 0) & (beyond <= FAR)))
                doubts.append((f"far {OUTSIDE}", name, beyond > FAR))
                if feature.span[0] < feature.span[1]:
                    farthest = np.fmax(farthest, beyond / (LATER if recipe.is_time(feature) else 1))
            if (gaps := values[name].isna().to_numpy()).any():
                cells = match_column(name, written.columns)
                filled = _is_filled(written[cells]) if cells else np.zeros(len(gaps), bool)
                doubts += [
                    ("read as missing", name, gaps & filled),
                    ("missing", name, gaps & ~filled),
                ]
    return doubts, farthest


def _is_filled(cells: pd.Series) -> np.ndarray:
    blank = cells.str.strip().eq("") if cells.dtype == "str" else False
    return (cells.notna() & ~np.asarray(blank)).to_numpy()


def _notes(doubts: list[Doubt], rows: int) -> np.ndarray:
    by_row: dict[int, dict[str, list[str]]] = {}
    for kind, column, concerned in doubts:
        for row in np.flatnonzero(concerned).tolist():
            by_row.setdefault(row, {}).setdefault(kind, []).append(column)
    notes = np.full(rows, "", dtype=object)
    for row, kinds in by_row.items():
        notes[row] = "; ".join(f"{kind}: {listed(columns, 5)}" for kind, columns in kinds.items())
    return notes
