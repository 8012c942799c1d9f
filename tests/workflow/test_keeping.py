"""Nothing of the user's is lost, and nothing stale stays."""

import json
import os
import random
import signal

import pandas as pd
import pytest
from tests.workflow.conftest import houses

from foldwise.config.settings import Study
from foldwise.reading import table
from foldwise.steps.fingerprints import due_among, jobs_of
from foldwise.steps.performing import perform_until
from foldwise.steps.workspace import Workspace


def run_file(project, file, target="price", *more, **options):
    settings = f"data={file}", f"target={target}", "models=mean", *more
    return project.snakemake("-c2", "--config", *settings, **options)


def studied(project):
    summaries = (project.folder / "results").glob("*/summary.json")
    made = {path.parent.name: json.loads(path.read_text())["provenance"] for path in summaries}
    return {
        name: (one["settings"]["data"]["path"], one["settings"]["target"])
        for name, one in made.items()
    }


def test_another_file_or_target_of_the_same_name_gets_a_folder_of_its_own(new):
    for name in "ab":
        (new.folder / name).mkdir()
        houses().to_csv(new.folder / name / "data.csv", index=False)
    run_file(new, "a/data.csv")
    before = new.dates("data/**/*")
    assert "so this study is results/data-2." in run_file(new, "b/data.csv")
    assert "results/data-age" in run_file(new, "a/data.csv", "age")
    assert new.dates("data/**/*") == before
    houses()[:50].to_csv(new.folder / "b" / "data.csv", index=False)
    run_file(new, "b/../b/data.csv", "PRICE")
    assert studied(new) == {
        "data": ("a/data.csv", "price"),
        "data-2": ("b/../b/data.csv", "PRICE"),
        "data-age": ("a/data.csv", "age"),
    }


def test_a_folder_or_an_overview_that_is_not_ours_is_refused(new):
    (new.results / "logs").mkdir(parents=True)
    for name in ("report.html", "logs/mine.log", "../overview.csv"):
        (new.results / name).write_text("mine")
    assert "results/houses holds other files" in new.run(fails=True)
    new.config["studies"] = {"a": new.study, "b": new.study}
    assert "overview.csv is not foldwise's" in new.run(fails=True)
    assert {path.read_text() for path in new.results.parent.rglob("*.*")} == {"mine"}


def test_a_model_that_is_renamed_leaves_the_users_notes(done):
    (notes := done.results / "models" / "ols" / "notes.txt").write_text("mine")
    done.study["models"] = {"line": {"family": "ols", "degree": 1}}
    done.run()
    assert list(notes.parent.iterdir()) == [notes]
    assert not (done.results / "models" / "lasso").exists()


def test_data_that_is_replaced_while_it_is_read_is_read_again(new, monkeypatch):
    path, unpack = new.folder / "houses.csv", table.unpack

    def replaced_meanwhile(file):
        read = unpack(file)
        houses()[:50].to_csv(path, index=False)
        return read

    study = Study.model_validate(new.study | {"data": str(path)})
    monkeypatch.setattr(table, "unpack", replaced_meanwhile)
    perform_until(Workspace.under(new.folder, "houses", study), "split")
    assert "split" in due_among(jobs_of(Workspace.under(new.folder, "houses", study)))


def test_a_new_model_is_not_joined_to_an_old_interval(done):
    houses().eval("price = 100 * price").to_csv(done.folder / "houses.csv", index=False)
    done.call(*done.command(whole=True), "--until", "fit_blend")
    assert "did not finish" in done.call(
        "foldwise", "predict", done.results, "houses.csv", fails=True
    )


def test_a_lack_of_memory_is_tried_again(new):
    new.study["models"] = {"own": {"estimator": "own_models.Hungry"}}
    (new.folder / "hold").touch()
    output = new.run(fails=True)
    assert "ran out of memory" in output
    assert "Traceback" not in output
    (new.folder / "hold").unlink()
    assert new.refitted() == {"own"}


def test_a_value_with_quotes_or_a_colon_stays_as_it_was_typed(new):
    houses().rename(columns={"price": "Price: $USD #1"}).to_csv(
        new.folder / "houses.csv", index=False
    )
    target = "results/houses/data/train.parquet"
    new.snakemake(
        target, "-c1", "--config", "data=houses.csv", "target=Price: $USD #1", 'where=town != "Ayr"'
    )
    assert set(pd.read_parquet(new.folder / target)["town"]) == {"Bath", "Cork"}


def test_touch_takes_the_results_for_current(done):
    done.study["models"]["lasso"] = {"alpha": 5}
    before = done.tables()
    done.run("--touch", whole=True)
    assert "Nothing to be done" in done.run(whole=True)
    assert done.tables() == before


def test_delete_all_output_leaves_only_logs_and_the_users_files(done):
    (done.results / "figures" / "mine.png").touch()
    before = done.dates()
    done.run("--delete-all-output", "--dry-run", whole=True)
    assert done.dates() == before
    done.run("--delete-all-output", whole=True)
    left = [name for name in done.dates() if "/logs/" not in name and "/.receipts/" not in name]
    assert left == ["houses/figures/mine.png"]
    assert (done.folder / "houses.csv").exists()


def test_a_module_with_replace_prefix_is_refused(new):
    (new.folder / "Snakefile").write_text(
        f'module m:\n    snakefile: "{new.home}/workflow/Snakefile"\n    config: {new.config}\n'
        '    replace_prefix: {"results/": "out/"}\n\nuse rule * from m as m_*\n'
    )
    assert "`replace_prefix` is not supported" in new.call("snakemake", "-c1", "m_all", fails=True)


@pytest.mark.parametrize("seed", [0])
def test_random_edits_kills_and_reruns_end_as_a_clean_run(done, seed):
    draw, models = random.Random(seed), done.study["models"]
    edits = [
        lambda: (
            houses()
            .sample(55, random_state=draw.randrange(99))
            .to_csv(done.folder / "houses.csv", index=False)
        ),
        lambda: models.update(lasso={"alpha": draw.random()}),
        lambda: models.pop("ridge", None) or models.update(ridge={"alpha": 1}),
        lambda: done.study.update(split={"seed": draw.randrange(99)}),
        lambda: done.study.update(interval=draw.choice([0.8, 0.9]), final={"rows": "all"}),
        lambda: draw.choice(sorted(done.results.glob("[dmt]*/**/*.*"))).unlink(),
    ]
    for _ in range(6):
        for edit in draw.sample(edits, 2):
            edit()
        with done.started(*done.command("-p")) as process:
            finished = (line for line in process.stdout if line.startswith("Finished job"))
            if (
                len(list(zip(range(draw.randint(1, 4)), finished, strict=False)))
                and process.poll() is None
            ):
                os.killpg(process.pid, draw.choice([signal.SIGKILL, signal.SIGINT]))
            process.communicate(timeout=600)
        done.run("--unlock")
    done.run(whole=True)
    assert done.assert_as_a_clean_run(whole=True).tables().keys() == done.tables().keys()
