"""A study's rows once they are split, and their files under data/."""

import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow.parquet import ParquetFile

from foldwise.reading.findings import Finding
from foldwise.reading.schema import Schema
from foldwise.splitting.copies import copy_sets, count_copies
from foldwise.splitting.folds import Folds
from foldwise.splitting.weights import Weights, among
from foldwise.store.files import read_json, replacing, write_json

ROW, FOLD = "_row", "_fold"


@dataclass(frozen=True)
class Roles:
    """Columns with a part to play, as the data spells them."""

    target: str
    group: str | None
    time: str | None
    identifiers: list[str]
    weight: str | None = None
    other_targets: list[str] = field(default_factory=list)
    series: str | None = None
    near: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    @property
    def not_compared(self) -> list[str]:
        """The columns in which copies of a row may differ."""
        return [*self.identifiers, *filter(None, [self.weight])]


@dataclass(frozen=True)
class Split:
    """`train` and `test` are indexed by the source's row number.

    `sample` holds the positions of the training rows that default searches share.
    `test_units` are to the test rows what the folds' units are to the training rows.
    """

    train: pd.DataFrame
    test: pd.DataFrame
    folds: Folds
    sample: np.ndarray
    roles: Roles
    schema: Schema
    findings: list[Finding]
    test_units: np.ndarray
    sha256: str = ""
    lines: np.ndarray | None = None  # of the training rows in their file; saved for the page

    @property
    def train_target(self) -> np.ndarray:
        return self.train[self.roles.target].to_numpy(float)

    @property
    def test_target(self) -> np.ndarray:
        return self.test[self.roles.target].to_numpy(float)

    @property
    def train_weights(self) -> Weights:
        return self.weights_of(self.train)

    @property
    def test_weights(self) -> Weights:
        return self.weights_of(self.test)

    def weights_of(self, rows: pd.DataFrame) -> Weights:
        return among(rows[self.roles.weight].to_numpy(float)) if self.roles.weight else None

    @cached_property
    def kept_together(self) -> str:
        """`nothing`, exact `copies`, or `more`: groups, times, places or near-copies."""
        roles, units = self.roles, self.folds.units
        if roles.group or roles.time or roles.near:
            return "more"
        if (count := units.max() + 1) == len(units):
            return "nothing"
        sets = copy_sets(self.train[: len(units)].drop(columns=roles.not_compared))
        return "copies" if len(units) - count_copies(sets) == count else "more"

    def with_test_rows(self, count: int) -> "Split":
        """For a later fit: the first so many test rows join the training rows, but no fold."""
        train = pd.concat([self.train, self.test[:count]])
        return replace(
            self, train=train, test=self.test[count:], test_units=self.test_units[count:]
        )

    def save(self, folder: Path) -> None:
        folds = self.folds
        assignment = pd.DataFrame(
            {f"fold_{repeat}": labels for repeat, labels in enumerate(folds.labels)}
            | {"unit": folds.units, "block": folds.blocks, "sampled": False},
            index=self.train.index,
        )
        assignment.iloc[self.sample, -1] = True
        assignment["line"] = np.nan if self.lines is None else self.lines
        held = pd.DataFrame({"unit": self.test_units}, index=self.test.index)
        frames = {"train": self.train, "test": self.test, "folds": assignment, "test_units": held}
        for name, frame in frames.items():
            added = {ROW: frame.index} | ({FOLD: folds.labels[0]} if name == "train" else {})
            with replacing(folder / "data" / f"{name}.parquet") as path:
                whole = pd.concat([frame, pd.DataFrame(added, index=frame.index)], axis=1)
                whole.to_parquet(path, index=False)
        description = {
            "sha256": self.sha256,
            "roles": asdict(self.roles),
            "leave_one_out": folds.leave_one_out,
            "schema": json.loads(self.schema.to_json()),
            "findings": [asdict(finding) for finding in self.findings],
        }
        write_json(folder / "data" / "split.json", description)

    @classmethod
    def load(cls, folder: Path, bare: bool = False) -> "Split":
        """Read the split back, with only the target and the weights if `bare`."""
        description = read_json(folder / "data" / "split.json")
        roles = Roles(**description["roles"])

        def read(name: str, wanted: list[str] | None) -> pd.DataFrame:
            with ParquetFile(folder / "data" / f"{name}.parquet") as file:
                frame = file.read(wanted).to_pandas()
            return frame.set_index(ROW).drop(columns=FOLD, errors="ignore")

        wanted = [ROW, roles.target, *filter(None, [roles.weight])] if bare else None
        assignment = read("folds", None)
        folds = Folds(
            labels=assignment.filter(like="fold_").to_numpy().T,
            units=assignment["unit"].to_numpy(),
            blocks=assignment["block"].to_numpy(),
            in_time=roles.time is not None,
            leave_one_out=description["leave_one_out"],
        )
        test = read("test", wanted)
        scored = (folder / "data" / "test_units.parquet").exists()  # format 1 has none
        return cls(
            train=read("train", wanted),
            test=test,
            folds=folds,
            sample=np.flatnonzero(assignment["sampled"]),
            roles=roles,
            schema=Schema.from_json(json.dumps(description["schema"])),
            findings=[Finding(**finding) for finding in description["findings"]],
            test_units=read("test_units", None)["unit"].to_numpy()
            if scored
            else np.arange(len(test)),
            sha256=description["sha256"],
        )


def schema_in(folder: Path) -> Schema:
    """That of a stored split, without its rows."""
    return Schema.from_json(json.dumps(read_json(folder / "data" / "split.json")["schema"]))
