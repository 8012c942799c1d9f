"""A study stored by each release's format opens whole, and predicts as it did. Never edit those."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from pytest import approx

import foldwise
from foldwise.config.loading import load_config
from foldwise.evaluation.standings import Standings
from foldwise.fitting.record import Record
from foldwise.fitting.refitting import refit
from foldwise.splitting.split import Split
from foldwise.store.files import FORMAT, read_json
from foldwise.store.migrations import upgraded_summary
from foldwise.store.study import StoredStudy


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_study_opens_refits_and_predicts(version, tmp_path):
    stored = Path(__file__).parent / f"format{version}"
    folder = shutil.copytree(stored / "houses", tmp_path / "houses")
    study = load_config(yaml.safe_load((stored / "config.yaml").read_text())).studies["houses"]
    assert StoredStudy(folder).study == study.model_copy(update={"predict": []})

    opened = foldwise.load(folder)
    assert f"Best: {opened.summary['winner']}." in repr(opened)
    assert "<table" in opened._repr_html_()
    records = [Record.load(folder, name) for name in study.models]
    board = Standings(records, Split.load(folder), study.metric).tables()["leaderboard"]
    assert board["gap_high"].tolist() == approx(opened.leaderboard["gap_high"].tolist())

    cause = "saved by an earlier foldwise" if version < FORMAT else ""
    with pytest.raises(foldwise.InputError, match=f"{cause}. Refit it with: foldwise refit "):
        opened.predict(stored / "new.csv")
    refit(StoredStudy(folder), threads=1)
    expected = pd.read_csv(folder / "predictions" / "new.csv")
    predicted = opened.predict(stored / "new.csv")
    for column in ("prediction", "lower", "upper"):
        assert predicted[column].tolist() == approx(expected[column].tolist(), rel=1e-3)
    for name in ("summary.json", "tables/leaderboard.csv"):
        assert (folder / name).read_bytes() == (stored / "houses" / name).read_bytes()


def test_a_forest_of_format_1_is_refitted_by_scikit_learn_as_it_was_fitted():
    summary = read_json(Path(__file__).parent / "format1" / "houses" / "summary.json")
    summary["provenance"]["settings"]["models"]["woods"] = {"family": "forest", "engine": "fast"}
    models = upgraded_summary(summary)["provenance"]["settings"]["models"]
    assert (models["woods"]["engine"], models["lasso"]["engine"]) == ("sklearn", "fast")
