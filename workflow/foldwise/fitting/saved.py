"""A study's saved pipelines: write them, load them safely, and predict with them."""

from pathlib import Path
from typing import Any, NoReturn

import joblib
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import Pipeline

from foldwise.search.threads import in_parallel
from foldwise.study.errors import InputError
from foldwise.study.files import replacing
from foldwise.study.modules import admit_modules

CHUNK_CELLS = 2_000_000
CHUNK_ROWS = 4000


class Failed(RegressorMixin, BaseEstimator):
    """Stands in for a model that could not be fitted, and says why."""

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def predict(self, *_: Any) -> NoReturn:
        raise InputError(f"this model failed. {self.reason}")

    fit = predict


def failed_pipeline(reason: str) -> Pipeline:
    return Pipeline([("model", Failed(reason))])


def save_pipeline(pipeline: Pipeline, folder: Path, name: str) -> None:
    with replacing(folder / "models" / name / "model.joblib") as path:
        joblib.dump(pipeline, path)


def load_pipeline(folder: Path, name: str) -> Pipeline:
    admit_modules(Path.cwd())  # where a custom estimator's module may lie
    return joblib.load(folder / "models" / name / "model.joblib")


def predict_in_chunks(pipeline: Pipeline, rows: Any, threads: int) -> np.ndarray:
    """Chunks bound the memory of expanded terms. Their size does not depend on the threads."""
    size = min(CHUNK_ROWS, CHUNK_CELLS // max(rows.shape[1], 1))
    chunks = (rows[start : start + size] for start in range(0, len(rows), size))
    predictions = map(np.ravel, in_parallel(pipeline.predict, chunks, threads))
    return np.concatenate([np.zeros(0), *predictions])
