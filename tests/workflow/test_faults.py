"""Interruptions, a full disk and failing models."""

import os
import resource
import signal
import time
from functools import partial

import psutil
import pytest


def running_in(folder):
    def is_there(process):
        return process.info["cwd"] == str(folder) and process.info["status"] != psutil.STATUS_ZOMBIE

    return list(filter(is_there, psutil.process_iter(["cwd", "status"])))


@pytest.mark.parametrize(
    ("kill", "how"),
    [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGINT)],
    ids=["kill -9 of Snakemake alone", "Ctrl-C"],
)
def test_an_interrupted_run_leaves_nothing_running_and_the_next_completes(new, kill, how):
    new.study["models"] = {"ols": {"degree": 1}, "slow": {"estimator": "own_models.Held"}}
    (new.folder / "hold").touch()
    with new.started(*new.command("-p", cores=4)) as process:
        finished = 0
        while finished < 3:  # the split and the two quick fits
            line = process.stdout.readline()
            assert line
            finished += line.startswith("Finished job")
        new.wait_for("held", process=process)
        assert len(started := running_in(new.folder)) >= 3  # Snakemake, the warm process, the job
        kill(process.pid, how)
        output, _ = process.communicate(timeout=60)
        deadline = time.monotonic() + 60
        while running_in(new.folder):
            assert time.monotonic() < deadline, started
    assert process.returncode
    assert "Traceback" not in output
    assert not list(new.results.glob("models/slow/*.joblib"))
    (new.folder / "hold").unlink()
    if how == signal.SIGKILL:
        assert "--unlock" in new.run(fails=True)
        new.snakemake("--unlock")
    assert new.refitted() == {"slow"}
    new.assert_as_a_clean_run()


@pytest.mark.parametrize("flags", [(), ("--set-scatter", "folds=2")])
def test_an_estimator_that_crashes_fails_its_row_and_is_tried_again(new, flags):
    new.study["models"]["crash"] = {"estimator": "own_models.Crashing"}
    assert "crash failed: its process ended early" in new.run(*flags)
    assert "Segmentation fault" in (new.results / "logs" / "fit-crash.log").read_text()
    board = new.table("leaderboard")
    assert board.query("verdict == 'failed'")["model"].tolist() == ["crash"]
    assert new.refitted() == {"crash", "blend"}


def test_a_full_disk_leaves_no_half_written_model(done):
    done.study["models"]["large"] = {"estimator": "own_models.Large"}
    small_files = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (100_000, 100_000))
    output = done.run(fails=True, preexec_fn=small_files)
    assert "File too large. Put that right" in output
    assert "Traceback" not in output
    assert not list(done.results.glob("models/large/*"))
    assert done.refitted() == {"large", "blend"}
    done.assert_as_a_clean_run()


def test_failed_models_are_rows_and_the_rest_finish_sharded_or_not(new):
    new.study["models"] = {
        "ols": {"degree": 1},
        "broken": {"estimator": "own_models.Broken"},
        "unsavable": {"estimator": "own_models.Unsavable"},
        "blend": {},
    }
    output = new.run("--set-scatter", "folds=2")
    board = new.table("leaderboard").set_index("model")
    assert list(board.index[board["verdict"] == "failed"]) == ["broken", "unsavable"]
    assert board["verdict"]["ols"] == "best"
    assert "broken failed: RuntimeError: out of order" in output
    assert "cannot be saved" in board["note"]["unsavable"]
    new.assert_as_a_clean_run()


def test_more_shards_than_folds_give_the_same_tables_and_are_cleared_away(new):
    new.study["models"] = {"own": {"estimator": "own_models.Own", "alpha": [1, 10]}}
    assert new.run("-p", "--set-scatter", "folds=4").count("rule search_folds:") == 4
    assert not list(new.results.glob("shards/**/*.joblib"))
    assert not new.rewritten("--set-scatter", "folds=2")
    new.assert_as_a_clean_run()


def test_a_run_that_ignores_ctrl_c_goes_on_to_its_end(new):
    new.study["models"] = {"slow": {"estimator": "own_models.Held"}}
    (hold := new.folder / "hold").touch()
    in_the_background = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with new.started(*new.command(), preexec_fn=in_the_background) as process:
        new.wait_for("held", process=process)
        os.killpg(process.pid, signal.SIGINT)
        hold.unlink()
        process.communicate(timeout=120)
    assert process.returncode == 0
    assert new.table("leaderboard")["model"][0] == "slow"
