"""A study stored by each release's format opens whole, and predicts as it did. Never edit those."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from pytest import approx

import foldwise
from foldwise.config.loading import load_config
from foldwise.errors import InputError
from foldwise.evaluation.standings import Standings
from foldwise.fitting.record import Record
from foldwise.fitting.refitting import refit
from foldwise.sources.location import file_sha256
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


def test_a_study_whose_cells_are_now_read_otherwise_asks_for_a_rerun(tmp_path):
    folder = shutil.copytree(
        Path(__file__).parent / "format1" / "houses", tmp_path / "results" / "houses"
    )
    refit(StoredStudy(folder), threads=1)
    stored = pd.concat(
        pd.read_parquet(folder / "data" / f"{part}.parquet") for part in ("train", "test")
    )
    rows = stored.sort_values("_row").drop(columns=["_row", "_fold"])
    with pytest.raises(InputError, match=r"'a' is read otherwise.*Rerun"):
        foldwise.load(folder).predict(rows.assign(a="$1.2 million"))

    def with_source(frame):
        frame.to_csv(source := tmp_path / "houses.csv", index=False)
        summary = json.loads((folder / "summary.json").read_text())
        summary["provenance"]["data_sha256"] = file_sha256(source)
        (folder / "summary.json").write_text(json.dumps(summary))
        return foldwise.load(folder)

    assert len(with_source(rows).predict(rows)) == len(rows)
    with pytest.raises(InputError, match="'y' is read otherwise"):
        with_source(rows.assign(y=rows["y"].map("{} million".format))).predict(rows)
