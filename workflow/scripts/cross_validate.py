"""Rank the models on their shared folds, and give the verdict."""

from contextlib import suppress
from importlib.metadata import PackageNotFoundError
from pathlib import Path
from typing import Any

from foldwise.evaluation.band import TREES_FILE
from foldwise.evaluation.intervals import Intervals
from foldwise.evaluation.slices import slices
from foldwise.evaluation.standings import Standings
from foldwise.evaluation.summary import summarise
from foldwise.fitting.record import Record
from foldwise.sources.location import file_sha256
from foldwise.splitting.split import Split
from foldwise.steps.job import Job
from foldwise.store.files import write_json, write_text
from foldwise.store.outputs import MODEL_FILES
from foldwise.store.pipelines import FINAL_MODEL
from foldwise.store.receipts import jobs_begun, receipt_path, revoke
from foldwise.store.tables import save_tables
from foldwise.store.versions import library_versions, version_of


def run(job: Job) -> list[Path]:
    study, folder = job.study, job.folder
    (folder / FINAL_MODEL).unlink(missing_ok=True)  # it is the last winner's
    split = Split.load(folder)
    standings = Standings([Record.load(folder, name) for name in study.models], split, study.metric)
    intervals = Intervals.learned(standings.winner, split, study, job.threads)
    by_slice = slices(standings, intervals.rows, intervals.covered)
    summary = summarise(standings, study, intervals)
    tables = standings.tables() | {"slices": by_slice}
    board = tables["leaderboard"]
    board["expected_score"] = [summary["models"][one]["expected_score"] for one in board["model"]]
    save_tables(tables, folder)
    if trees := intervals.band.trees:
        write_text(folder / TREES_FILE, trees)
    named = {"study": job.workspace.name}
    write_json(folder / "summary.json", named | summary | {"provenance": _provenance(job, split)})
    _remove_leftovers(job)
    return [folder / TREES_FILE] if trees else []


def _provenance(job: Job, split: Split) -> dict[str, Any]:
    try:
        release = version_of("foldwise")
    except PackageNotFoundError:  # run from a checkout that was never installed
        release = "unreleased"
    settings = job.study.model_dump(mode="json", exclude={"predict"})
    settings["models"] = {
        name: dict(sorted(one.items())) for name, one in settings["models"].items()
    }
    return {
        "data_sha256": split.sha256,
        "train_sha256": file_sha256(job.folder / "data" / "train.parquet"),
        "foldwise": release,
        "code_sha256": job.code,
        "versions": library_versions(),
        "settings": settings,
    }


def _remove_leftovers(job: Job) -> None:
    """Models and predictions that the config no longer has. Only what a job wrote is removed."""
    folder = job.folder
    for begun in jobs_begun(folder):
        kind, _, name = begun.partition("-")
        wanted = job.study.models if kind == "fit" else job.study.files_to_predict
        if kind not in ("fit", "predict") or name in wanted or not name.strip("."):
            continue
        revoke(folder, begun)
        written = [folder / "predictions" / f"{name}.csv"]
        if kind == "fit":
            written = [folder / one.format(item=name) for one in MODEL_FILES]
            written += (folder / "shards" / name).glob("*-of-*.joblib")
        for path in written:
            path.unlink(missing_ok=True)
            with suppress(OSError):  # it holds other files
                path.parent.rmdir()
        (folder / "logs" / f"{begun}.log").unlink(missing_ok=True)
        receipt_path(folder, begun).unlink()
