"""A study stored by each release's format opens whole, and predicts as it did. Never edit those."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from pytest import approx

from foldwise.data.export import load_table
from foldwise.data.split import Split
from foldwise.evaluation.standings import Standings
from foldwise.fitting.record import Record
from foldwise.jobs.stored import StoredStudy
from foldwise.study.config import load_config
from foldwise.study.files import FORMAT


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_study_opens_refits_and_predicts(version, tmp_path):
    stored = Path(__file__).parent / f"format{version}"
    folder = shutil.copytree(stored / "houses", tmp_path / "houses")
    study = load_config(yaml.safe_load((stored / "config.yaml").read_text())).studies["houses"]
    assert StoredStudy(folder).study == study.model_copy(update={"predict": []})

    records = [Record.load(folder, name) for name in study.models]
    board = Standings(records, Split.load(folder)).tables()["leaderboard"]
    assert board["gap_high"].tolist() == approx(
        load_table(folder, "leaderboard")["gap_high"].tolist()
    )

    StoredStudy(folder).refit(threads=1)
    predicted = StoredStudy(folder).predict(stored / "new.csv", threads=1)
    expected = pd.read_csv(folder / "predictions" / "new.csv")
    for column in ("prediction", "lower", "upper"):
        assert predicted[column].tolist() == approx(expected[column].tolist(), rel=1e-3)
