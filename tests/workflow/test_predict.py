"""Predictions for new rows: from the rule, the command and the saved pipeline."""

import io
import json
import shutil
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest

NEW_ROWS = """remark,town,age,size
plain,Ayr,10,50
=1+1,Derby,10,50
007,Bath,,50
far,Cork,10,5000
"""
LOAD = """
import json, sys, joblib, pandas
from pathlib import Path
rows = pandas.read_csv("houses.csv").drop(columns="price")
paths = Path("results/houses/models").glob("*/model.joblib")
predictions = {path.parent.name: joblib.load(path).predict(rows).tolist() for path in paths}
print(json.dumps([predictions, list(sys.modules)]))
"""


def predict(project, folder="results/houses", file="houses.csv", **options):
    return project.call("foldwise", "predict", folder, file, **options)


def test_the_rule_and_the_command_write_the_same_annotated_rows(done):
    (done.folder / "new rows.csv").write_text(NEW_ROWS)
    done.study["predict"] = "new rows.csv"
    done.run(whole=True)
    text = (done.results / "predictions" / "new rows.csv").read_text()
    assert predict(done, file="new rows.csv", stderr=subprocess.PIPE) == text

    rows = pd.read_csv(io.StringIO(text), keep_default_na=False)
    assert list(rows) == ["remark", "town", "age", "size", "prediction", "lower", "upper", "note"]
    assert list(rows["remark"]) == ["plain", "'=1+1", "007", "far"]
    notes = ["", "unseen category: town", "missing: age", "far outside the training range: size"]
    assert list(rows["note"]) == notes
    assert (rows["lower"] < rows["prediction"]).all()
    assert (rows["prediction"] < rows["upper"]).all()
    assert rows["prediction"][0] == pytest.approx(3 * 50 - 10 + 100, abs=5)
    winner = json.loads((done.results / "summary.json").read_text())["winner"]
    pipeline = joblib.load(done.results / "models" / winner / "model.joblib")
    direct = pipeline.predict(pd.read_csv(done.folder / "new rows.csv"))
    np.testing.assert_allclose(rows["prediction"], direct)


def test_saved_models_predict_from_a_plain_frame_without_snakemake_or_numba(done):
    done.study["models"] |= {
        "tree": {"min_samples_leaf": 2},
        "forest": {"n_estimators": 10},
        "boosting": {"learning_rate": 0.3},
    }
    done.run()
    predictions, modules = json.loads(done.call(sys.executable, "-c", LOAD, stderr=subprocess.PIPE))
    assert not {"snakemake", "numba", "pydantic", "matplotlib"} & set(modules)
    test = pd.read_parquet(done.results / "data" / "test.parquet")
    for model, score in done.table("leaderboard").set_index("model")["test_rmse"].items():
        errors = np.array(predictions[model])[test["_row"]] - test["price"]
        assert np.sqrt(np.mean(errors**2)) == pytest.approx(score)


def test_after_an_upgrade_predict_names_refit_which_needs_only_the_results(done):
    before = predict(done)
    rows = (done.folder / "houses.csv").rename(done.folder / "rows.csv")
    (done.folder / "config.yaml").unlink()
    done.pretend_upgrade("scikit_learn")
    message = predict(done, file=rows, fails=True)
    assert message.strip().endswith("this is 99.0. Refit it with: foldwise refit results/houses")
    tables, dates = done.tables(), done.dates("*/models/*/*.joblib")
    done.call("foldwise", "refit", "results/houses")
    assert not dates.items() & done.dates("*/models/*/*.joblib").items()
    assert predict(done, file=rows) == before
    assert done.tables() == tables


def test_a_users_own_estimator_predicts_from_any_folder(new, tmp_path):
    new.study["models"] = {"own": {"estimator": "own_models.Own"}}
    new.run()
    arguments = new, new.results, new.folder / "houses.csv"
    assert predict(*arguments, cwd=tmp_path) == predict(new)
    (new.folder / "own_models.py").unlink()
    assert predict(*arguments, fails=True).startswith("foldwise: the model needs the module own_")


def test_faults_give_one_line(done):
    (done.folder / "short.csv").write_text("size,town\n50,Ayr\n")
    messages = {
        "no finished study": predict(done, folder="results", fails=True),
        "no file 'absent.csv'": predict(done, file="absent.csv", fails=True),
        "age": predict(done, file="short.csv", fails=True),
    }
    for path in done.results.glob("models/*/model.joblib"):
        shutil.copyfile(done.folder / "short.csv", path)
    messages["foldwise refit"] = predict(done, fails=True)
    for words, message in messages.items():
        assert words in message
        assert message.count("\n") == 1
