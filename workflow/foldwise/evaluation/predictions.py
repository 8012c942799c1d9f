"""Predictions for new rows, with an interval and a note on what makes one doubtful."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.config.estimators import importing_from
from foldwise.errors import InputError
from foldwise.evaluation.band import Band, columns_of
from foldwise.evaluation.doubts import FAR, Doubt, doubts_on, notes_of
from foldwise.evaluation.forecast import Forecast
from foldwise.evaluation.readings import require_one_scale, require_same_reading
from foldwise.fitting.applying import predict_rows, recipes_of
from foldwise.fitting.final import pipeline_to_use
from foldwise.fitting.record import Record
from foldwise.reading.column_names import locate
from foldwise.reading.conversion import conform
from foldwise.reading.frames import plain_frame
from foldwise.reading.schema import Schema
from foldwise.reading.table import read_new_rows
from foldwise.splitting.split import Split
from foldwise.store.files import read_json
from foldwise.store.pipelines import module_folders
from foldwise.store.study import StoredStudy

ADDED = ("prediction", "lower", "upper", "note")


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
        require_same_reading(stored, [stored.summary["design"]["target"], *fields])

    def for_file(self, path: Path) -> tuple[pd.DataFrame, list[str]]:
        """The file's cells as they were written with the added columns, and what was left out."""
        rows = read_new_rows(path, self._schema, self._stored.study.data)
        written, typed = rows.written, rows.typed
        names = list(written.columns)
        for place, name in enumerate(names):
            while (
                name in ADDED or name in names[:place] or (name != names[place] and name in names)
            ):
                name += "_input"
            names[place] = name
        parts = [written.set_axis(names, axis=1), self._added(written, typed)]
        return pd.concat(parts, axis=1), rows.left_out

    def for_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The added columns alone, on the frame's index."""
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"give a DataFrame or a path, not {type(frame).__name__}.")
        given = plain_frame(frame)
        return self._added(given, conform(given, self._schema)).set_axis(frame.index)

    def _added(self, given: pd.DataFrame, typed: pd.DataFrame) -> pd.DataFrame:
        require_one_scale(self._stored, self._recipes, self._schema, given, typed)
        with importing_from(*module_folders(self._stored.folder)):
            predictions = predict_rows(self._pipeline, typed, self._threads)
        time = self._final["forecast"] and self._final["forecast"]["time"]
        doubts, beyond = doubts_on(self._recipes, given, typed, time)
        band = self._band().allowing(self._final["target_range"] or [])
        target = self._stored.summary["design"]["target"]
        impossible = band.within_bounds(predictions) != predictions
        doubts.append(("outside the bounds", target, impossible))
        sizes = band.sizes(predictions, columns_of(self._recipes, typed) if band.trees else {})
        if band.growth and self._final["forecast"]:
            later, leads, new = self._placed_in_time(given, typed, band.growth.reach)
            doubts, sizes, beyond = later + doubts, sizes * band.growth(leads), np.fmax(beyond, new)
        ends = self._ends(band, predictions, sizes, beyond)
        columns = predictions, *ends, notes_of(doubts, len(typed))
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
