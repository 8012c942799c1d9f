"""Refuse to predict where a stored study's rows were read otherwise than new ones are."""

import pandas as pd

from foldwise.errors import InputError
from foldwise.reading.column import Column
from foldwise.reading.column_names import locate
from foldwise.reading.schema import Schema
from foldwise.reading.table import read_table
from foldwise.sources.location import fetched_path, file_sha256
from foldwise.splitting.split import Split
from foldwise.store.files import FORMAT, format_of
from foldwise.store.study import StoredStudy


def require_same_reading(stored: StoredStudy, schema: Schema, given: pd.DataFrame | None) -> None:
    """The `given` rows may show it, and so does the study's own file if it is still there."""
    if format_of(stored.folder / "summary.json") == FORMAT:
        return
    suspects = [] if given is None else _sized_or_percent(schema, given)
    for name in suspects or _changed(stored, [stored.summary["design"]["target"], *schema.names]):
        raise InputError(
            f"'{name}' is read otherwise than when {stored.folder} was trained (see the "
            "changelog). Rerun the study."
        )


def _sized_or_percent(schema: Schema, given: pd.DataFrame) -> list[str]:
    places, found = locate(schema.names, given.columns), []
    for field in (one for one in schema.fields if one.kind == "number"):
        column = Column(field.name, given.iloc[:, places[field.name]])
        if column.written.dtype.kind == "O":
            found += [field.name] * (column.is_sized or (column.units == ["%"] and not field.unit))
    return found


def _changed(stored: StoredStudy, names: list[str]) -> list[str]:
    source, made = stored.study.data, stored.summary["provenance"]
    path = stored.folder.absolute().parent.parent / (fetched_path(source) or str(source.path))
    if not path.is_file() or file_sha256(path) != made["data_sha256"]:
        return []
    then = Split.load(stored.folder).train
    now = read_table(path, source).frame.reindex(then.index)
    return [
        name
        for name in names
        if name not in now or not now[name].astype(object).equals(then[name].astype(object))
    ]
