"""`compare` and the study that it returns."""

import datetime
import json
import os
import subprocess
import sys
from dataclasses import replace

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from pytest import approx
from sklearn.linear_model import LogisticRegression, Ridge
from tests.studies import ROOT, houses, run_on

import foldwise
from foldwise.steps.performing import perform_until

SETTINGS = {
    "target": "y",
    "cv": {"folds": 3},
    "models": {"ols": {"degree": [1, 2]}, "forest": {"n_estimators": 10}, "blend": {}},
}
SCRIPT = """
import gc, json, logging, os, signal, sys, threading, warnings
import lightgbm, matplotlib, psutil, threadpoolctl  # loaded now, so that their limits are watched
from sklearn.linear_model import Ridge
import foldwise
import helpers
from tests.studies import houses

class Shifted(Ridge):
    def predict(self, x):
        return super().predict(x) + helpers.shift() * ("own" in {"own", "other", "third"})

def state():
    return repr([
        [(one["filepath"], one["num_threads"]) for one in threadpoolctl.threadpool_info()],
        gc.get_threshold(), gc.get_freeze_count(), gc.isenabled(),
        [signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD)],
        logging.root.handlers, logging.root.level, warnings.filters, warnings.showwarning,
        dict(dict.items(matplotlib.rcParams)), dict(os.environ), sys.path, os.getcwd(),
        threading.active_count(), psutil.Process().children(), frame.to_dict(), frame.dtypes,
    ])

frame = houses().set_index(houses().index + 7)
before = state()
models = {"ols": {"degree": 1}, "own": Shifted(alpha=2)}
study = foldwise.compare(frame, target="y", cv={"folds": 2}, models=models, folder="kept")
assert study.model("own")[-1].alpha == 2
print(json.dumps(study.predict(frame, model="own")["prediction"].mean()))
assert state() == before
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(here := tmp_path_factory.mktemp("here"))
        compared = foldwise.compare(houses(), **SETTINGS)
    assert not list(here.iterdir())
    return compared


def test_it_gives_the_numbers_of_the_steps(study):
    expected = run_on(houses(), **SETTINGS)
    for name in ("leaderboard", "candidates", "learning_curves", "importance"):
        pd.testing.assert_frame_equal(study.table(name), expected.tables[name], check_exact=True)
    assert study.summary["expected_rmse"] == expected.summary["expected_rmse"]
    assert study.summary == json.loads((study.folder / "summary.json").read_text())
    assert study.report.read_text().startswith("<!doctype html>")


def test_predictions_are_on_the_frames_index(study):
    new = houses(4, seed=1).drop(columns="y").set_axis(["d", "a", "a", "c"])
    new.iloc[1], new.iloc[2, 2] = None, "igloo"
    predicted = study.predict(new)
    assert list(predicted) == ["prediction", "lower", "upper", "note"]
    assert list(predicted.index) == list(new.index)
    assert predicted["prediction"].tolist() == approx(study.model().predict(new))
    assert list(predicted["note"][1:3]) == ["missing: a, b, kind", "unseen category: kind"]
    assert study.predict(new[:0]).shape == (0, 4)


def test_another_model_predicts_with_its_own_interval(study):
    new = houses(400, seed=1)
    for name in ("forest", "mean"):
        predicted = study.predict(new, model=name)
        assert predicted["prediction"].tolist() == approx(study.model(name).predict(new))
        assert 0.8 < new["y"].between(predicted["lower"], predicted["upper"]).mean() < 0.98


def test_a_study_shows_its_answer_and_loads_again(study):
    again = foldwise.load(study.folder)
    assert again.leaderboard.equals(study.leaderboard)
    for text in (repr(again), again._repr_html_()):
        assert f"Best: {study.summary['winner']}. Expect" in text
        assert "forest" in text


def test_a_wrong_name_or_frame_gets_a_message(study, tmp_path):
    faults = {
        "Did you mean 'candidates'": lambda: study.table("candidate"),
        "Did you mean 'forest'": lambda: study.model("forrest"),
        "no column 'kind'": lambda: study.predict(houses()[["a", "b"]]),
        "give a DataFrame": lambda: study.predict(np.zeros((2, 3))),
        "no finished study": lambda: foldwise.load(tmp_path),
    }
    for words, call in faults.items():
        with pytest.raises(foldwise.InputError, match=words):
            call()


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        (houses(), {"target": "z"}, "^target: no column 'z' in the data"),
        (houses(), {"splt": {}}, "^splt: unknown key. Did you mean 'split'"),
        (houses(), {"cores": 0}, "^cores: "),
        (houses(), {"models": {"ols": {"degree": Ridge()}}}, "^models.ols.degree: a setting is"),
        (houses(), {"models": [LogisticRegression()]}, "is not a scikit-learn regressor"),
        (houses(), {"folder": ROOT / "docs"}, "holds other files"),
        (houses()[:0], {}, "the table has no rows"),
        (np.zeros((9, 2)), {}, "give a DataFrame, a path or a URL, not ndarray"),
        ("absent.csv", {}, "^data: no file 'absent.csv'"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(source, settings, message, tmp_path):
    with pytest.raises(foldwise.InputError, match=message):
        foldwise.compare(source, **{"target": "y", "folder": tmp_path / "study"} | settings)
    assert not list(tmp_path.iterdir())


def test_a_folder_with_someone_elses_split_is_not_taken_for_a_study(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "split.json").write_text('{"train": [1]}')
    with pytest.raises(foldwise.InputError, match="holds other files"):
        foldwise.compare(houses(), target="y", folder=tmp_path)


def test_a_model_of_a_later_unfinished_run_is_not_joined_to_the_old_interval():
    run = run_on(houses(), models={"ols": {"degree": 1}}, cv={"folds": 2})
    study = foldwise.load(run.after("cross_validate"))
    houses().assign(y=lambda rows: 1000 * rows["y"]).to_parquet(run.workspace.data_file)
    perform_until(replace(run.workspace), "fit-ols")
    for model in ("ols", "mean"):
        with pytest.raises(foldwise.InputError, match="did not finish"):
            study.predict(houses(), model)


def test_a_frames_types_are_taken_as_they_are():
    random, rows = np.random.RandomState(0), 60
    days = [datetime.date(2020, 1, 1) + datetime.timedelta(int(at)) for at in range(rows)]
    frame = pd.DataFrame(
        {
            "digits": random.choice(["1", "2", "30"], rows),
            "zone": pd.Categorical(random.choice([10, 20, 30], rows)),
            "serial": [int(f"{day:%Y%m%d}") for day in days],
            "day": days,
            "month": pd.PeriodIndex(days, freq="M"),
            "wait": pd.to_timedelta(random.randint(99, size=rows), "min"),
            "boxed": pd.Series(random.normal(size=rows), dtype=object),
            "mixed": [1, "a", None] * (rows // 3),
            0: pd.array(random.randint(5, size=rows), "Int64"),
            "swapped": random.normal(size=rows).astype(">f8"),
            "y": random.normal(size=rows),
        }
    ).set_index("serial", append=True)

    class Local(Ridge):
        pass

    models = {"own": {"estimator": Local(), "alpha": np.logspace(0, 1, 2)}}
    study = foldwise.compare(frame, target="y", models=models, cv={"folds": 2}, cores=1)
    fields = json.loads((study.folder / "data" / "split.json").read_text())["schema"]["fields"]
    kinds = "number text text date date number number text number number number"
    assert [field["kind"] for field in fields] == kinds.split()
    assert len(study.table("candidates").query("model == 'own'")) == 2
    assert not study.predict(frame, model="own")["note"].str.contains("unseen|read as").any()


def test_a_script_is_left_as_it_was_and_a_second_run_fits_only_what_changed(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)

    def call(*command):
        environment = os.environ | {"PYTHONPATH": str(ROOT)}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done

    def dates():
        return {one.parent.name: one.stat().st_mtime_ns for one in tmp_path.rglob("model.joblib")}

    def with_a_shift_of(shift):
        (tmp_path / "helpers.py").write_text(f"def shift(): return {shift}")
        return call(sys.executable, "-B", "script.py")

    first, fitted = with_a_shift_of(0), dates()
    assert "jobs done" in first.stderr
    assert "jobs done" not in with_a_shift_of(0).stderr
    assert dates() == fitted
    shifted = with_a_shift_of(5)
    assert {name for name, date in dates().items() if date != fitted[name]} == {"own"}
    assert float(shifted.stdout) == approx(float(first.stdout) + 5)

    (tmp_path / "helpers.py").unlink()
    call(sys.executable, "-c", "from foldwise.cli import main; main()", "refit", "kept")
    predicted = foldwise.load(tmp_path / "kept").predict(houses(), model="own")
    assert predicted["prediction"].mean() == approx(float(shifted.stdout))


def test_importing_the_package_loads_nothing_else():
    code = "import sys; known = {*sys.modules}; import foldwise; print(*{*sys.modules} - known)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "foldwise\n"


def test_the_example_notebook_runs_through_to_predictions(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    first, second, _, last = (cell.outputs for cell in notebook.cells[3::2])
    assert "Best: " in first[-1].data["text/html"]
    progress = "".join(output.get("text", "") for output in second)
    assert "fit neighbours" in progress
    assert "fit forest" not in progress
    assert last[-1].data["text/plain"].split()[:4] == ["prediction", "lower", "upper", "note"]
