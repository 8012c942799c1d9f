"""What a fit job leaves beside its model. Every later table is computed from these records."""

from dataclasses import dataclass, field, fields
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from foldwise.store.files import read_json, replacing, write_json
from foldwise.store.migrations import upgraded_record
from foldwise.store.versions import library_versions

PROBE_ROWS = 2000  # a slow model's training error is measured on at most so many
_empty = partial(np.zeros, 0)


@dataclass
class Record:
    """Lists run over the candidates. Predictions are the best one's, NaN where it made none."""

    name: str
    family: str
    failure: str = ""
    params: list[str] = field(default_factory=list)  # as JSON
    notes: list[str] = field(default_factory=list)
    best: int = 0
    simplest_first: list[int] = field(default_factory=list)
    edges: list[str] = field(default_factory=list)
    undrawn: list[str] = field(default_factory=list)  # the diagnostics that failed
    features: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    searched_rows: int = 0
    default_search: bool = False
    slow: bool = False
    made_from: str = ""  # the fingerprint of its job, and the hash of the data
    ignores_weights: bool = False
    same_as: str = ""  # the one model that a blend came down to
    bias_variance: dict[str, Any] = field(default_factory=dict)  # how it was measured
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=library_versions)

    # `score` is the study's metric. Blocks hold weighted sums of losses, and of squared errors.
    cv_score: np.ndarray = field(default_factory=_empty)
    cv_rmse: np.ndarray = field(default_factory=_empty)
    cv_se: np.ndarray = field(default_factory=_empty)
    fold_score: np.ndarray = field(default_factory=_empty)  # candidates x folds
    fold_rmse: np.ndarray = field(default_factory=_empty)
    block_score: np.ndarray = field(default_factory=_empty)  # candidates x blocks
    block_rmse: np.ndarray = field(default_factory=_empty)
    block_weights: np.ndarray = field(default_factory=_empty)
    out_of_fold: np.ndarray = field(default_factory=_empty)  # repeats x training rows
    lead_in: np.ndarray = field(default_factory=_empty)  # see `Folds.lead_in`
    on_train: np.ndarray = field(default_factory=_empty)
    on_test: np.ndarray = field(default_factory=_empty)
    curve_errors: np.ndarray = field(default_factory=_empty)  # see `curves.Curve`
    curve_rows: np.ndarray = field(default_factory=_empty)
    curve_sizes: np.ndarray = field(default_factory=_empty)

    def save(self, folder: Path) -> None:
        content = {one.name: getattr(self, one.name) for one in fields(self)}
        arrays: dict[str, Any] = {
            name: value for name, value in content.items() if isinstance(value, np.ndarray)
        }
        home = folder / "models" / self.name
        with replacing(home / "scores.npz") as path, path.open("wb") as file:
            np.savez(file, **arrays)
        write_json(home / "fit.json", {key: content[key] for key in content if key not in arrays})

    @classmethod
    def load(cls, folder: Path, name: str) -> "Record":
        home = folder / "models" / name
        with np.load(home / "scores.npz") as arrays:
            return cls(**upgraded_record(read_json(home / "fit.json"), dict(arrays)))
