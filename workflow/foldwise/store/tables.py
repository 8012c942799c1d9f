"""Write CSV in which a user's text stays text when a spreadsheet opens it, and read it back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from foldwise.store.files import replacing
from foldwise.store.outputs import columns_of

_FORMULA = r"\s*[=+\-@]|[\t\r]"
_NUMBER = r"\s*[-+]?[$€£]?[\d.,' ]*(?:[eE][-+]?\d+)?\s?[%€]?"


def _guarded(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind != "O":
        return cells
    cells = cells.astype("str")
    risky = cells.str.match(_FORMULA)
    if not risky.any():
        return cells
    risky &= ~cells.str.fullmatch(_NUMBER)
    return cells.mask(risky, "'" + cells) if risky.any() else cells


def as_table(name: str, rows: Any) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=columns_of(name))


def write_csv(frame: pd.DataFrame, destination: Path | TextIO) -> None:
    header = _guarded(pd.Series(frame.columns, dtype="str")).tolist()
    guarded = pd.DataFrame({name: _guarded(column) for name, column in frame.items()})
    guarded.to_csv(destination, index=False, header=header, lineterminator="\n")


def save_table(frame: pd.DataFrame, path: Path) -> None:
    with replacing(path) as scratch:
        write_csv(frame, scratch)


def save_tables(tables: Mapping[str, pd.DataFrame], folder: Path) -> None:
    for name, frame in tables.items():
        save_table(frame, folder / "tables" / f"{name}.csv")


TEXT_COLUMNS = (
    *("model", "family", "term", "column", "feature", "label", "word", "message", "note"),
    *("level", "reference", "references", "left", "right", "identifier"),
)


def load_table(folder: Path, name: str, as_text: bool = False) -> pd.DataFrame:
    """One of a study's tables, with names and labels as the user wrote them."""
    frame = pd.read_csv(
        folder / "tables" / f"{name}.csv",
        dtype="str" if as_text else dict.fromkeys(TEXT_COLUMNS, "str"),
        keep_default_na=False,
        na_values=[""],
    )
    guard = f"^'(?={_FORMULA})"
    for column in frame.select_dtypes("str"):
        frame[column] = frame[column].str.replace(guard, "", regex=True)
    return frame.set_axis(frame.columns.str.replace(guard, "", regex=True), axis=1)
