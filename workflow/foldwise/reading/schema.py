"""What each column was in training."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Literal, Self

import pandas as pd

Kind = Literal["number", "text", "date"]


@dataclass(frozen=True)
class Field:
    """One column's kind, and how the training file spelled it."""

    name: str
    kind: Kind
    unnamed: bool = False
    whole: bool = False  # int64
    decimal: str = ""
    unit: str = ""  # several are joined by commas
    sized: bool = False  # some are written as 950k, so that 1.2m is a million
    minutes_first: bool = False  # 25:30 is minutes and seconds
    day_first: bool | None = None
    code_width: int = 0  # of codes that are padded with zeros
    has_gaps: bool = False
    labels: tuple[str, ...] = ()  # most frequent first. Numbers have them if they are all 0 or 1.


@dataclass(frozen=True)
class Schema:
    fields: tuple[Field, ...]
    missing: tuple[str, ...] = ()
    case_sensitive: bool = False

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]

    def select(self, names: Iterable[str]) -> Self:
        """Only these columns, in the table's order."""
        kept = set(names)
        return replace(self, fields=tuple(field for field in self.fields if field.name in kept))

    def learn_labels(self, frame: pd.DataFrame) -> Self:
        """A copy that knows how these rows spell their categories."""
        fields = (replace(one, labels=_labels_of(frame[one.name])) for one in self.fields)
        return replace(self, fields=tuple(fields))

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        saved = json.loads(text)
        fields = (Field(**field | {"labels": tuple(field["labels"])}) for field in saved["fields"])
        return cls(tuple(fields), tuple(saved["missing"]), saved["case_sensitive"])


def _labels_of(column: pd.Series) -> tuple[str, ...]:
    if column.dtype.kind == "O":
        return tuple(column.value_counts().index.astype(str).tolist())
    values = column.to_numpy()
    flag = column.dtype.kind in "if" and not any(
        ((part != 0) & (part != 1) & (part == part)).any() for part in (values[:8], values)
    )
    return ("0", "1") if flag else ()
