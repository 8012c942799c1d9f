"""One of a stored study's models, put to work on a file or a frame."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pandas as pd

from foldwise.config.estimators import importing_from
from foldwise.errors import InputError, presentable
from foldwise.evaluation.band import Band
from foldwise.evaluation.estimate import Estimate
from foldwise.evaluation.forecast import Forecast
from foldwise.evaluation.reasons import reasons_for
from foldwise.fitting.final import pipeline_to_use
from foldwise.fitting.record import Record
from foldwise.predicting import drift
from foldwise.predicting.predictor import Predictor, as_given
from foldwise.predicting.readings import require_same_reading
from foldwise.reading.conversion import conform
from foldwise.reading.table import read_new_rows
from foldwise.report.verdict import estimate_in, expectation
from foldwise.splitting.split import Split, schema_in
from foldwise.store.pipelines import module_folders
from foldwise.store.study import StoredStudy
from foldwise.wording import counted


class ModelInUse:
    """By default the study's `final.model`, or else its winner.

    `left_out` and `remarks` gather what the user must hear of the rows that it is given.
    """

    def __init__(self, stored: StoredStudy, model: str | None = None, threads: int = 1) -> None:
        self.stored, self.name, self.left_out = stored, stored.model_named(model), list[str]()
        self._threads, summary, final = threads, stored.summary, stored.summary["final"]
        pipeline = pipeline_to_use(stored, self.name, threads)
        self._schema = schema_in(stored.folder)
        forecast = final["forecast"] and Forecast.stored(final["forecast"])
        band, self.expected = self._band_and_error()
        self.predictor = Predictor(
            pipeline,
            band.allowing(final["target_range"] or []),
            summary["design"]["target"],
            final["target_range"],
            forecast,
            self._schema.select(forecast.columns if forecast else []),
            threads,
        )
        self.remarks = [f"Using {self.name}. {expectation(summary, self.expected)}"]
        self.remarks *= self.name != summary["winner"]

    @cached_property
    def split(self) -> Split:
        self.stored.require_own_rows()
        return Split.load(self.stored.folder)

    def for_file(self, path: Path, reasons: bool = False) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The file's cells as they were written, and the columns to add."""
        rows = read_new_rows(path, self.predictor.schema, self.stored.study.data)
        self.left_out += rows.left_out
        return rows.written, self._added(rows.written, rows.typed, reasons, rows.separator)

    def for_frame(self, frame: pd.DataFrame, reasons: bool = False) -> pd.DataFrame:
        given = as_given(frame)
        typed = conform(given, self.predictor.schema)
        return self._added(given, typed, reasons).set_axis(frame.index)

    def _added(
        self, given: pd.DataFrame, typed: pd.DataFrame, reasons: bool, separator: str = ""
    ) -> pd.DataFrame:
        predictor = self.predictor
        require_same_reading(self.stored, predictor.schema, given)
        with importing_from(*module_folders(self.stored.folder)):
            parts = reasons_for(typed, self.split, predictor.points) if reasons else None
            added = predictor.answer(given, typed)
        self.remarks += map(presentable, self._drift(given, typed, added, separator))
        if parts is None:
            return added
        baseline, by_column = parts
        return pd.concat([added.assign(baseline=baseline), by_column.add_prefix("reason_")], axis=1)

    def _drift(
        self, given: pd.DataFrame, typed: pd.DataFrame, added: pd.DataFrame, separator: str
    ) -> Iterator[str]:
        summary, where = self.stored.summary, self.stored.study.where
        like = drift.like_the_studied(given, self._schema, where, separator)
        if others := int((~like).sum()):
            yield f"The model was trained only where {where}, unlike {counted(others, 'row')} here."
            given, typed, added = given[like], typed[like], added[like]
        outcomes = drift.outcomes_in(given, self._schema, summary["design"], separator)
        yield from drift.errors_against(self.expected, summary, added, outcomes)
        if len(typed) >= drift.FEWEST_ROWS:
            with suppress(InputError):  # the training rows are gone, and the model needs none
                yield from drift.shifts(typed, self.split)

    def _band_and_error(self) -> tuple[Band, Estimate]:
        stored, summary = self.stored, self.stored.summary
        if self.name == summary["winner"]:
            expected = estimate_in(summary)
            return Band.stored(summary["prediction_interval"]["band"], stored.folder), expected

        from foldwise.evaluation.expectation import Expectations
        from foldwise.evaluation.intervals import Intervals
        from foldwise.evaluation.standings import Standings

        study, split = stored.study, self.split
        records = {name: Record.load(stored.folder, name) for name in study.models}
        standings = Standings(list(records.values()), split, study.metric)
        expected = Expectations(standings, study.split.seed).of(records[self.name])["score"]
        return Intervals.learned(records[self.name], split, study, self._threads).band, expected


def side_by_side(written: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """A file's own column gives way, with a suffix, to an added one of its name."""
    names = list(written.columns)
    for place, name in enumerate(names):
        while name in added or name in names[:place] or (name != names[place] and name in names):
            name += "_input"
        names[place] = name
    return pd.concat([written.set_axis(names, axis=1), added], axis=1)
