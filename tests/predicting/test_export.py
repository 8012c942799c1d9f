import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from tests.studies import houses, reviews, run_on
from tests.time.test_forecasts import IN_SERIES, stores

from foldwise.config.catalog import FAMILIES
from foldwise.errors import InputError
from foldwise.predicting.export import export
from foldwise.predicting.in_use import ModelInUse
from foldwise.predicting.packing import Package
from foldwise.store.study import StoredStudy

USE = """
import pickle, sys, pandas
for name in sys.argv[1:]:
    model = pickle.load(open(f"{name}/model.pkl", "rb"))
    print(model.predict(pandas.read_csv("new.csv")).to_csv(index=False), end="\\f")
"""
OWN = """
from sklearn.linear_model import Ridge

class Own(Ridge):
    def predict(self, x):
        return super().predict(x) + 0.01
"""


def of_all_kinds(folder):
    frame = houses(260).assign(
        notes=reviews(260)["notes"], share=[f"{at % 40}%" for at in range(260)]
    )
    frame["day"] = pd.date_range("2021-01-01", periods=260).strftime("%d %B %Y")
    frame["y"] += reviews(260)["y"] * frame["b"] / 5
    frame.loc[::7, "a"] = frame.loc[::9, "kind"] = None
    (folder / "own_export.py").write_text(OWN)
    models = {name: {} for name, one in FAMILIES.items() if one.default and not one.in_time}
    models |= {
        "boosting": {"styles": "slopes+neighbours", "n_estimators": 20},
        "plain": {"family": "boosting", "n_estimators": 20},
        "network": {"cycles": 1, "seeds": 1},
        "kernel": {"noise": 1},
        "own": {"estimator": "own_export.Own"},
    }
    features = {"derive": {"ratio": "log(b) / a"}, "recode": {"kind": {"loft": "flat"}}}
    new = frame[240:].drop(columns="y").assign(b=np.geomspace(1, 99, 20))
    return run_on(frame[:240], models=models, features=features, cv={"folds": 2}), new


def in_time(folder):
    frame = stores()
    run = run_on(frame, split=IN_SERIES, cv={"folds": 2}, models="last, season, ridge, blend")
    new = frame.drop(columns="y").sort_values(IN_SERIES["time"]).tail(12)
    new[IN_SERIES["time"]] += pd.Timedelta(days=9)
    return run, new


@pytest.mark.parametrize("case", [of_all_kinds, in_time])
def test_every_family_predicts_the_same_with_its_requirements_alone(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run, new = case(tmp_path)
    new.to_csv("new.csv", index=False)
    stored, expected, cards = StoredStudy(run.after("cross_validate")), {}, {}
    for name in run.study.models:
        export(stored, tmp_path / name, name)
        expected[name] = ModelInUse(stored, name).for_file(tmp_path / "new.csv")[1]
        cards[name] = (tmp_path / name / "README.md").read_text()
    (tmp_path / "own_export.py").unlink(missing_ok=True)

    by_needs = {(tmp_path / name / "requirements.txt").read_text(): name for name in expected}
    for needs in sorted(by_needs, key=len):
        assert all("==" in line for line in needs.splitlines())
        assert not [one for one in ("foldwise", "snakemake", "numba", "matplotlib") if one in needs]
        uv = sys.executable, "-m", "uv", "--quiet"
        subprocess.check_call([*uv, "venv", "--allow-existing", "--python", sys.executable, "env"])
        listed = f"{by_needs[needs]}/requirements.txt"
        subprocess.check_call([*uv, "pip", "sync", "--python", "env", listed])
        own = [
            name for name in expected if (tmp_path / name / "requirements.txt").read_text() == needs
        ]
        for name, text in zip(own, _predicted(own), strict=True):
            found = pd.read_csv(io.StringIO(text), keep_default_na=False)
            pd.testing.assert_frame_equal(found, expected[name], check_dtype=False, rtol=1e-9)

    carrying = {name for name, card in cards.items() if "It carries training rows" in card}
    wanted = {"boosting", "kernel", "own"} if case is of_all_kinds else {"last", "season", "ridge"}
    assert carrying - {"blend"} == wanted


def _predicted(names):
    printed = subprocess.check_output(["env/bin/python", "-I", "-c", USE, *names], text=True)
    return printed.split("\f")[:-1]


@pytest.fixture(scope="module")
def run():
    frame = houses().rename(columns={"a": "a|<b>"})
    return run_on(
        frame.assign(leak=frame["y"] * 2),
        models={"ols": {"degree": 1}},
        features={"derive": {"c": "b * 2"}},
    )


def test_the_card_has_the_ranges_the_error_and_the_open_questions(run, tmp_path):
    run.after("audit")
    export(StoredStudy(run.after("cross_validate")), tmp_path, "mean")
    expected = run.leaderboard.at["mean", "expected_score"]
    card = (tmp_path / "README.md").read_text()
    assert f"Expect an RMSE of {expected:#.4g}" in card
    assert "is the training rows' mean" in card
    export(StoredStudy(run.workspace.folder), tmp_path)
    card, b = (tmp_path / "README.md").read_text(), run.split.train["b"]
    assert f"| b | number | {b.min():.5g} to {b.max():.5g} |" in card
    assert r"| a\|\<b\> | number |" in card
    assert "'leak'" in card.partition("## Open questions")[2].partition("##")[0]


@pytest.mark.parametrize("file", ["notes.txt", "README.md"])
def test_a_folder_with_other_files_is_left_as_it_is(run, tmp_path, file):
    stored = StoredStudy(run.after("cross_validate"))
    export(stored, tmp_path)
    with (tmp_path / file).open("a") as mine:
        mine.write("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match="holds other files"):
        export(stored, tmp_path, "mean")
    with pytest.raises(InputError, match="is a file"):
        export(stored, tmp_path / file / "model")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_what_a_function_imports_as_it_runs_is_required_or_refused():
    def of(source):
        exec(f"def own():\n    {source}", scope := {"__name__": "unknown"})
        return Package(scope["own"])

    assert "PyYAML" in of("import json, yaml").libraries
    with pytest.raises(InputError, match="own imports 'beside' as it runs"):
        of("from beside import more")
