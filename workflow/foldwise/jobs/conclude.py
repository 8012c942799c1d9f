"""Write a study's tables and summary, with all that is needed to make them again."""

import shutil
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from foldwise.data.export import save_tables
from foldwise.data.split import Split
from foldwise.evaluation.standings import Standings
from foldwise.evaluation.summary import summarise
from foldwise.fitting.record import Record
from foldwise.jobs.fingerprints import code_digest, fingerprints
from foldwise.jobs.places import Places
from foldwise.jobs.receipts import jobs_begun, receipt_path
from foldwise.study.files import write_json
from foldwise.study.versions import library_versions


def conclude(places: Places) -> None:
    study, folder = places.study, places.folder
    split = Split.load(folder)
    standings = Standings([Record.load(folder, name) for name in study.models], split)
    save_tables(standings.tables(), folder)
    summary = {"study": places.name} | summarise(standings, study)
    write_json(folder / "summary.json", summary | {"provenance": _provenance(places, split)})
    _remove_leftovers(places)


def _provenance(places: Places, split: Split) -> dict[str, Any]:
    try:
        release = version("foldwise")
    except PackageNotFoundError:  # run from a checkout that was never installed
        release = "unreleased"
    settings = places.study.model_dump(mode="json", exclude={"predict"})
    settings["models"] = {
        name: dict(sorted(one.items())) for name, one in settings["models"].items()
    }
    return {
        "data_sha256": split.sha256,
        "foldwise": release,
        "code_sha256": code_digest(),
        "versions": library_versions(),
        "settings": settings,
    }


def _remove_leftovers(places: Places) -> None:
    """Models and predictions that the config no longer has. Only what a job wrote is removed."""
    folder, wanted = places.folder, fingerprints(places.study)
    for job in jobs_begun(folder):
        kind, _, name = job.partition("-")
        if job in wanted or not name.strip("."):
            continue
        if kind == "fit":
            shutil.rmtree(folder / "models" / name, ignore_errors=True)
            shutil.rmtree(folder / "shards" / name, ignore_errors=True)
        else:
            (folder / "predictions" / f"{name}.csv").unlink(missing_ok=True)
        (folder / "logs" / f"{job}.log").unlink(missing_ok=True)
        receipt_path(folder, job).unlink()
