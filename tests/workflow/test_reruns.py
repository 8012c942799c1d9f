"""What is fitted again after each kind of change, and that the tables are then a clean run's."""

import os
import shutil
import time
from copy import deepcopy

import pytest

EVERY_MODEL = {"mean", "ols", "lasso", "blend"}
REWORDED = """
# The same study, in other words.
studies:
  houses:
    models: {blend: , lasso: {alpha: [0.10, 1]}, ols: {degree: [1], family: ols}}
    split: {seed: 1}
    cv: {folds: 3}
    target: price
    data: {path: houses.csv}
"""


def edit(path):
    """Change a file's content but not its date, as unpacking an archive may."""
    before = path.stat()
    path.write_text(path.read_text() + "\n# edited\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_second_run_does_nothing_whatever_the_cores_and_the_wording(done):
    assert not done.rewritten(whole=True)
    assert not done.rewritten(whole=True, cores=8, text=REWORDED)


def test_touching_the_data_and_the_code_does_nothing(done):
    for path in [done.folder / "houses.csv", *done.copy_of_the_workflow().rglob("*")]:
        path.touch()
    assert not done.rewritten(whole=True)


def with_models(**changes):
    return lambda study, folder: study["models"].update(changes)


def with_keys(**changes):
    return lambda study, folder: study.update(changes)


def with_older_data_of_the_same_size(study, folder):
    original, data = (folder.parents[1] / name for name in ("houses.csv", "older.csv"))
    data.write_text(original.read_text().replace("Bath", "Cork", 5))
    os.utime(data, (1e9, 1e9))
    assert data.stat().st_size == original.stat().st_size
    study["data"] = data.name


def dated_in_the_future(study, folder):
    for path in folder.rglob("*"):
        os.utime(path, (time.time() + 3600,) * 2)
    study["models"]["lasso"]["alpha"] = 3


CHANGES = {
    "houses": (with_keys(), set()),
    "parameters": (with_models(lasso={"alpha": [0.1, 2]}), {"lasso", "blend"}),
    "features": (with_models(ols={"degree": 1, "features": {"drop": "age"}}), {"ols", "blend"}),
    "added": (with_models(ridge={"alpha": 1}), {"ridge", "blend"}),
    "seed": (with_keys(split={"seed": 2}), EVERY_MODEL),
    "folds": (with_keys(cv={"folds": 4}), EVERY_MODEL),
    "target": (with_keys(target="size"), EVERY_MODEL),
    "metric": (with_keys(metric="mae"), EVERY_MODEL),
    "interval": (with_keys(interval=0.5), set()),
    "data": (with_older_data_of_the_same_size, EVERY_MODEL),
    "future": (dated_in_the_future, {"lasso", "blend"}),
}


def test_each_change_refits_what_it_affects_in_its_own_study(done):
    """Each change is made to a copy of the finished study, and one run takes them all."""
    for name, (change, _) in CHANGES.items():
        if name != "houses":
            shutil.copytree(done.results, done.results.with_name(name))
        change(
            done.config["studies"].setdefault(name, deepcopy(done.study)),
            done.results.with_name(name),
        )
    records = {path: path.stat().st_ino for path in done.folder.glob("results/*/models/*/fit.json")}
    for path in records:
        os.link(path, done.folder / f".keeps-inode-{records[path]}")
    assert not [name for name in done.rewritten() if name.startswith("houses/")]
    refitted = {name: set() for name in CHANGES}
    for path in done.folder.glob("results/*/models/*/fit.json"):
        if records.get(path) != path.stat().st_ino:
            refitted[path.parents[2].name].add(path.parent.name)
    assert refitted == {name: models for name, (_, models) in CHANGES.items()}
    done.assert_as_a_clean_run()


def test_a_removed_model_leaves_no_trace(done):
    del done.study["models"]["lasso"]
    assert done.refitted(whole=True) == {"blend"}
    clean = done.assert_as_a_clean_run(whole=True)
    assert {name for name in done.dates() if "/logs/" not in name} == clean.dates().keys()
    assert not (done.results / "logs" / "fit-lasso.log").exists()
    for figure in clean.results.glob("figures/*"):
        assert figure.read_bytes() == (done.results / "figures" / figure.name).read_bytes()


@pytest.mark.parametrize(
    ("file", "models"),
    [
        ("families/lasso.py", {"lasso", "blend"}),
        ("audit/names.py", EVERY_MODEL),
    ],
)
def test_edited_code_refits_the_models_that_run_it(done, original, file, models):
    edit(done.copy_of_the_workflow() / "workflow" / "foldwise" / file)
    assert done.refitted() == models
    done.assert_same_tables(original)


def test_edited_report_code_redraws_and_fits_nothing(done, original):
    edit(done.copy_of_the_workflow() / "workflow" / "foldwise" / "report" / "page.py")
    rewritten = done.rewritten(whole=True)
    assert "houses/report.html" in rewritten
    assert not [name for name in rewritten if "/models/" in name or "/data/" in name]
    done.assert_same_tables(original)


def test_a_file_to_predict_for_fits_nothing_and_is_followed_by_its_content(done):
    rows, predictions = done.folder / "new.csv", done.results / "predictions" / "new.csv"
    done.study["predict"] = "new.csv"
    seen = set()
    for size in (50, 60):
        rows.write_text(f"size,age,town\n{size},10,Ayr\n")
        os.utime(rows, (1e9, 1e9))
        assert all("predict" in name for name in done.rewritten(whole=True))
        seen.add(predictions.read_text())
    assert len(seen) == 2


def test_an_upgraded_library_refits_every_model(done, original):
    done.pretend_upgrade("scipy")
    assert done.refitted() == EVERY_MODEL
    done.assert_same_tables(original)


def test_an_edit_is_noticed_after_snakemakes_records_are_lost(done):
    shutil.rmtree(done.folder / ".snakemake")
    done.study["models"]["lasso"]["alpha"] = 3
    assert done.refitted() == {"lasso", "blend"}
    done.assert_as_a_clean_run()


def test_an_edit_that_is_undone_after_a_dry_run_costs_nothing(done):
    done.study["models"]["lasso"]["alpha"] = 3
    assert "fit_lasso" in done.run("--dry-run")
    done.study["models"]["lasso"]["alpha"] = [0.1, 1]
    assert not done.rewritten(whole=True)


def test_a_deleted_result_is_restored(done, original):
    (done.results / "tables" / "coefficients.csv").unlink()
    assert not done.refitted(whole=True)
    done.assert_same_tables(original)


def test_a_mirrored_source_is_followed_by_its_content(new):
    new.study.update(data="https://example.invalid/houses.csv", models=["mean"])
    new.config["mirror"] = "."
    assert new.refitted() == {"mean"}
    data = new.folder / "houses.csv"
    data.write_text("".join(data.read_text().splitlines(keepends=True)[:-1]))
    os.utime(data, (1e9, 1e9))
    assert new.refitted() == {"mean"}
    new.assert_as_a_clean_run()
    shutil.rmtree(new.folder / "resources")
    assert not new.rewritten()


def test_a_users_own_estimator_is_refitted_when_its_module_changes(done):
    done.study["models"]["own"] = {"estimator": "own_models.Own", "alpha": [1, 2]}
    assert done.refitted() == {"own", "blend"}
    edit(done.folder / "own_models.py")
    assert done.refitted() == {"own", "blend"}
    assert "failed" not in set(done.table("leaderboard")["verdict"])


def test_one_core_and_eight_give_the_same_bytes(new):
    new.study["models"] |= {
        "forest": {"n_estimators": 30, "min_samples_leaf": [1, 5]},
        "boosting": {"learning_rate": 0.3},
    }
    new.run(whole=True, cores=8)
    assert "failed" not in set(new.table("leaderboard")["verdict"])
    clean = new.assert_as_a_clean_run(whole=True)
    summaries = [(one.results / "summary.json").read_bytes() for one in (new, clean)]
    assert summaries[0] == summaries[1]
