"""The ways to start the workflow, and the names that users bring."""

import shutil
import zipfile

import pytest

MODULE = """
rule all:
    input: "{prefix}results/houses/tables/leaderboard.csv"

rule make_table:
    input: "houses.csv"
    output: "made/houses.csv"
    shell: "cp {{input}} {{output}}"

module comparison:
    snakefile: "{home}/workflow/Snakefile"
    config: {config}
    {directive}

use rule * from comparison as comparison_*
"""


def studies(folder):
    return sorted(path.name for path in (folder / "results").iterdir())


def test_a_run_ends_with_the_leaderboard_and_the_reports_path(original):
    ending = original.output.partition("== houses ==")[2]
    assert all(model in ending for model in ("mean", "ols", "lasso", "blend"))
    assert "Report: results/houses/report.html" in ending


def test_a_configfile_is_not_merged_with_the_default(original):
    assert studies(original.folder) == ["houses"]


def test_the_default_config_is_used_when_none_is_given(new):
    output = new.snakemake("--dry-run")
    assert "results/diabetes/report.html" in output
    assert "results/cubic/report.html" in output


@pytest.mark.parametrize(
    ("file", "study"), [("my houses (2).csv", "my houses (2)"), ("{a} <b> $c.csv", "_a_ _b_ _c")]
)
def test_a_study_needs_no_file_and_is_named_after_its_data(new, file, study):
    data = (new.folder / "houses.csv").rename(new.folder / file)
    before = data.read_bytes(), data.stat().st_mtime_ns
    board = f"results/{study}/tables/leaderboard.csv"
    new.snakemake(board, "-c2", "--config", f"data={file}", "target=price", "models=ols")
    assert studies(new.folder) == [study]
    assert list(new.table("leaderboard", study)["model"]) == ["ols", "mean"]
    assert (data.read_bytes(), data.stat().st_mtime_ns) == before


def test_another_directory_holds_the_data_and_all_that_is_written(new, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    settings = "data=houses.csv", "target=price"
    target = "results/houses/data/train.parquet"
    new.snakemake(target, "-c1", "--directory", new.folder, "--config", *settings, cwd=elsewhere)
    assert (new.folder / target).is_file()
    assert not list(elsewhere.iterdir())


@pytest.mark.parametrize(
    ("target", "rules"),
    [
        ("data/test.parquet", "split"),
        ("tables/audit.csv", "split audit"),
        ("models/lasso/model.joblib", "split fit_lasso"),
        ("summary.json", "split fit_mean fit_ols fit_lasso fit_blend cross_validate"),
        (
            "figures/leaderboard.png",
            "split fit_mean fit_ols fit_lasso fit_blend cross_validate figures",
        ),
        (
            "predictions/houses.csv",
            "split fit_mean fit_ols fit_lasso fit_blend cross_validate predict",
        ),
    ],
)
def test_a_target_builds_only_what_it_needs(new, target, rules):
    new.study["predict"] = "houses.csv"
    lines = new.run("--dry-run", "--", f"results/houses/{target}", whole=True, cores=None)
    planned = [line[5:-1] for line in lines.splitlines() if line.startswith("rule ")]
    assert sorted(planned) == sorted(rules.split())


def test_one_name_is_two_families_in_two_studies(new):
    families = {"a b": "ols", "x, a b": "ridge"}
    new.config["studies"] = {
        name: new.study | {"models": {"my model (1.5)": {"family": family, "degree": 1}}}
        for name, family in families.items()
    }
    output = new.run("--printshellcmds")
    for name, family in families.items():
        assert list(new.table("leaderboard", name)["family"]) == [family, "mean"]
        assert output.count(f"rule fit_{family}:") == 1


@pytest.mark.parametrize("prefix", ["", "inner/"])
def test_another_workflow_imports_it_and_makes_its_data(new, original, prefix):
    new.study.update(data="made/houses.csv", models={"ols": {"degree": 1}})
    new.config["studies"]["drawn"] = {"data": {"sklearn": "diabetes"}, "target": "target"}
    directive = f"prefix: {prefix!r}" if prefix else ""
    text = MODULE.format(prefix=prefix, home=new.home, config=new.config, directive=directive)
    (new.folder / "Snakefile").write_text(text)
    command = "snakemake", "-c2", "all", f"{prefix}results/drawn/data/train.parquet"
    new.call(*command, *["--force-use-threads"] * bool(prefix))
    assert "Nothing to be done" in new.call(*command)
    assert f"{prefix}results/drawn/report.html" in new.call("snakemake", "-n", "comparison_all")
    (new.folder / "houses.csv").write_text("size,price\n")
    assert "rule comparison_fit_ols:" in new.call(*command, "--dry-run")
    if prefix:
        assert not (new.folder / "results").exists()
        shutil.move(new.folder / prefix / "results", new.folder)
    scores = [one.table("leaderboard").set_index("model")["cv_rmse"] for one in (new, original)]
    assert scores[0]["ols"] == scores[1]["ols"]


def test_snakemakes_own_report_holds_the_figures_with_their_captions(done):
    done.run("--report", "report.zip", whole=True)
    with zipfile.ZipFile(done.folder / "report.zip") as archive:
        names = archive.namelist()
        page = archive.read("report/report.html").decode()
    assert any(name.endswith("leaderboard.png") for name in names)
    assert "One wild fold can decide a mean." in page


def test_a_run_with_nothing_to_do_imports_no_numeric_library(done):
    done.env["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = {line.rpartition("|")[2].strip() for line in done.run(whole=True).splitlines()}
    assert "foldwise.running.plan" in imported
    assert not imported & {"foldwise.reading", "sklearn", "scipy", "numba", "matplotlib"}


def test_the_terminal_gets_progress_and_the_log_file_every_job(original):
    lines = original.output.partition("== houses ==")[0].splitlines()
    assert len(lines) < 20
    assert [line for line in lines if line.startswith("0/10 jobs done") and "split" in line]
    assert "rule " not in original.output
    [log] = original.folder.glob(".snakemake/log/*.log")
    assert "rule fit_lasso:" in log.read_text()
    assert "results/houses/models/lasso/model.joblib" in log.read_text()
