"""The Slurm profile on a real scheduler."""

import os
import re

import pandas as pd
import pytest
import yaml
from tests.workflow.conftest import houses

pytestmark = pytest.mark.skipif(
    not os.environ.get("FOLDWISE_TEST_SLURM"),
    reason="submits and cancels Slurm jobs: run it as `.ci/with-slurm make test`",
)


def on_slurm(project):
    return "--profile", project.home / "profiles" / "slurm"


def jobs_of(project, states="all"):
    """This project's jobs in their order, as rule, id, state, cores, memory and time limit."""
    columns = "--format", "%Z|%k|%i|%T|%C|%m|%l"
    lines = project.call("squeue", "--noheader", "--states", states, "--sort", "i", *columns)
    rows = (line.split("|") for line in lines.splitlines())
    return [row[1:] for row in rows if row[0] == str(project.folder)]


def test_the_default_config_gives_the_local_runs_tables(new):
    new.snakemake(*on_slurm(new))
    assert {state for _, _, state, *_ in jobs_of(new)} == {"COMPLETED"}
    assert not [rule for rule, *_ in jobs_of(new) if "fetch" in rule]
    new.config = yaml.safe_load((new.home / "config" / "config.yaml").read_text())
    new.assert_as_a_clean_run(whole=True)


def test_a_sharded_forest_gives_the_local_runs_tables(new):
    new.study["models"] = {"forest": {"n_estimators": 20, "min_samples_leaf": [1, 3, 9]}}
    new.config["studies"] = {"my houses (2)": new.study}
    new.run(*on_slurm(new), "--set-scatter", "folds=2", cores=None)
    shards = [requests for rule, _, _, *requests in jobs_of(new) if "search_folds" in rule]
    assert shards == [["2", "901M", "33:00"]] * 2
    new.assert_as_a_clean_run()


def test_the_command_hands_its_settings_to_the_jobs(new):
    houses().rename(columns={"price": "Price $USD"}).to_csv(
        new.folder / "Ann's houses.csv", index=False
    )
    target, where = "results/Ann_s houses/data/train.parquet", 'where=town == "Ayr"'
    new.call(
        "foldwise",
        "run",
        "Ann's houses.csv",
        target,
        "--target",
        "Price $USD",
        "--profile",
        "slurm",
        "--config",
        where,
    )
    assert [state for _, _, state, *_ in jobs_of(new)] == ["COMPLETED"]
    assert set(pd.read_parquet(new.folder / target)["town"]) == {"Ayr"}


def test_the_generic_profile_submits_through_sbatch_and_a_job_uses_the_cores_it_holds(new):
    new.study["models"] = {"own": {"estimator": "own_models.Own"}}
    (new.folder / "config.yaml").write_text(yaml.safe_dump(new.config))
    profile = new.home / "profiles" / "generic"
    new.snakemake(
        "results/houses/tables/importance.csv", "--configfile", "config.yaml", "--profile", profile
    )
    held = sorted(
        cores
        for _, _, state, cores, *_ in jobs_of(new)
        if state in ("COMPLETED", "COMPLETING", "RUNNING")
    )
    logs = (log.read_text() for log in new.folder.glob(".snakemake/log/job-*.out"))
    used = sorted(found[1] if (found := re.search(r"threads: (\d+)", log)) else "1" for log in logs)
    assert held == used == ["1", "1", "2", "2", "2"]


def test_a_slurm_that_would_never_say_how_a_job_ended_is_refused(new):
    (scontrol := new.folder / "scontrol").write_text("#!/bin/sh\necho 'MinJobAge = 2 sec'\n")
    scontrol.chmod(0o755)
    new.env["PATH"] = f"{new.folder}{os.pathsep}{new.environment['PATH']}"
    assert "Use the profile `generic`" in new.run(*on_slurm(new), cores=None, fails=True)
    assert not jobs_of(new)


def test_a_name_with_a_comma_is_refused_before_any_job(new):
    new.config["studies"] = {"a, b": new.study}
    output = new.run(*on_slurm(new), cores=None, fails=True)
    assert "Rename 'a, b'." in output
    assert "Traceback" not in output
    assert not jobs_of(new)
    assert not list(new.folder.glob(".snakemake/locks/*"))


def test_a_cancelled_job_is_retried_with_twice_the_requests(done):
    done.study["models"]["slow"] = {"estimator": "own_models.Held"}
    (done.folder / "hold").touch()
    with done.started(*done.command(*on_slurm(done), cores=None)) as process:
        done.wait_for("held", process=process)
        [(_, job, *_)] = jobs_of(done, "running")
        done.call("scancel", job)
        (done.folder / "hold").unlink()
        output, _ = process.communicate(timeout=600)
    assert process.returncode == 0, output
    assert "CANCELLED" in output
    attempts = [rest for rule, _, *rest in jobs_of(done) if "fit_custom" in rule]
    assert attempts == [["CANCELLED", "2", "901M", "33:00"], ["COMPLETED", "2", "1802M", "1:06:00"]]
    assert not done.rewritten()
    done.assert_as_a_clean_run()
