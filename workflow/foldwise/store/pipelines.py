"""The saved models. They are plain pickles, which `joblib.load` reads too."""

import pickle
from pathlib import Path
from typing import TYPE_CHECKING

import cloudpickle

from foldwise.config.estimators import importing_from
from foldwise.store.files import replacing

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

FINAL_MODEL = "final/model.joblib"


def estimator_path(folder: Path, model: str) -> Path:
    """Where an estimator that was given as an object is kept, to be fitted again."""
    return folder / "models" / model / "estimator.pkl"


def save_pipeline(pipeline: "Pipeline", folder: Path, model: str) -> None:
    save_pickle(pipeline, folder / "models" / model / "model.joblib")


def save_pickle(pipeline: "Pipeline", destination: Path) -> None:
    with replacing(destination) as path, path.open("wb") as file:
        cloudpickle.dump(pipeline, file)  # a class from a notebook is saved with its code


def load_pipeline(folder: Path, model: str, final: bool = False) -> "Pipeline":
    path = folder / FINAL_MODEL if final else folder / "models" / model / "model.joblib"
    with importing_from(*module_folders(folder)), path.open("rb") as file:
        return pickle.load(file)


def module_folders(folder: Path) -> tuple[Path, Path]:
    """A custom estimator's module may lie here, or where the study was run."""
    return Path.cwd(), folder.absolute().parent.parent
