"""A folder that predicts without foldwise: the model, its pinned libraries and its card."""

from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from foldwise.config.estimators import importing_from
from foldwise.errors import InputError
from foldwise.predicting.card import model_card
from foldwise.predicting.in_use import ModelInUse
from foldwise.predicting.packing import Package, pinned
from foldwise.predicting.readings import require_same_reading
from foldwise.store.files import replacing, write_text
from foldwise.store.pipelines import module_folders
from foldwise.store.study import StoredStudy

FILES = ("README.md", "requirements.txt", "model.pkl")
SEAL = "\n<!-- foldwise export "


def export(stored: StoredStudy, folder: Path, model: str | None = None, threads: int = 1) -> str:
    """Gives the model's name."""
    _require_free(folder)
    used = ModelInUse(stored, model, threads)
    require_same_reading(stored, used.predictor.schema, None)
    with importing_from(*module_folders(stored.folder)):
        package = Package(replace(used.predictor, threads=1))
    card = _sealed(model_card(used, package.carried))

    readme, requirements, pickle = (folder / name for name in FILES)
    pickle.unlink(missing_ok=True)  # so that an export that is cut off has no model of another card
    write_text(readme, card)
    write_text(requirements, "".join(f"{line}\n" for line in pinned(package.libraries)))
    with replacing(pickle) as path:
        path.write_bytes(package.pickled)
    return used.name


def _sealed(card: str) -> str:
    """The seal tells a later export that nobody has edited the card."""
    return f"{card}{SEAL}{sha256(card.encode()).hexdigest()[:16]} -->\n"


def _require_free(folder: Path) -> None:
    if file := next(filter(Path.is_file, [folder, *folder.parents]), None):
        raise InputError(f"{file} is a file. Name a new folder.")
    held, readme = {path.name for path in folder.glob("[!.]*")}, folder / FILES[0]
    card = readme.read_text(encoding="utf-8", errors="replace") if readme.is_file() else ""
    if held and not (held <= set(FILES) and card == _sealed(card.rpartition(SEAL)[0])):
        raise InputError(
            f"{folder} holds other files, or a README that was edited, and was left as it is. "
            "Name a new folder."
        )
