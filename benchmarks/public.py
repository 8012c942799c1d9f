"""The public tables in the mirror folder, each as a study with every default."""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.harness import CORES, mirror, program, run
from foldwise.config.source import Reading
from foldwise.reading.table import read_table

Studies = dict[str, tuple[dict[str, Any], str | None]]
CONCRETE = "Concrete compressive strength(MPa, megapascals)"


def _unnamed(columns: int) -> dict[str, Any]:
    return {"target": "y", "data": {"names": [*(f"x{at}" for at in range(columns)), "y"]}}


def _without(target: str, *leaks: str) -> dict[str, Any]:
    return {"target": target, "features": {"drop": list(leaks)}}


SETTINGS: dict[str, dict[str, Any]] = {
    "field/used_cars_india.csv": {"target": "selling_price"},
    "field/walmart.csv": {"target": "Weekly_Sales"},
    "field/psid_wages.csv": {"target": "wage"},
    "field/coffee_reviews.csv": {"target": "rating"},
    "field/nhis_income.csv": {"target": "inc"},
    "field/tecator.csv": _without("fat", "water", "protein"),
    "field/moneyball.csv": {"target": "RS"},
    "field/deliveries.csv": {"target": "time_to_delivery"},
    "field/cpu_act.arff": {"target": "usr"},
    "field/kin8nm.txt": _unnamed(8),
    "field/yacht.txt": _unnamed(6),
    "field/power_plant.txt": _unnamed(4),
    "wild/ames_kaggle_train.csv": {"target": "SalePrice"},
    "wild/diamonds.csv": {"target": "price"},
    "wild/bike_hour.csv": _without("cnt", "casual", "registered"),
    "wild/winequality-red.csv": {"target": "quality"},
    "wild/Concrete_Data.xls": {"target": CONCRETE},
    "wild/Auto.csv": {"target": "mpg"},
    "wild/Hitters.csv": {"target": "Salary"},
    "wild/parkinsons_updrs.data": _without("total_UPDRS", "motor_UPDRS"),
    "wild/peach_spectra_brix.csv": {"target": "Brix"},
}
TABARENA = {"concrete": None, "diamonds": "price", "houses": None, "wine": "quality"}


def studies() -> Studies:
    """By name: the settings, and the file of test rows if they are not held out by the study."""
    found: Studies = {}
    for file, settings in SETTINGS.items():
        data = {"path": str(mirror() / file)} | settings.get("data", {})
        found[file.rpartition(".")[0].replace("/", "-")] = settings | {"data": data}, None
    for name, target in TABARENA.items():
        train, test = (
            str(mirror() / "tabarena" / f"{name}_{part}.csv.gz") for part in ("train", "test")
        )
        split = {"test_size": 0, "duplicates": "independent"}
        target = target or pd.read_csv(train, nrows=0).columns[-1]
        settings = {"data": {"path": train}, "target": target}
        found[f"tabarena-{name}"] = settings | {"split": split}, test
    return found


def fit_all(checkout: Path, folder: Path, chosen: Studies) -> None:
    """As far as each study's summary."""
    folder.mkdir(parents=True, exist_ok=True)
    config = {name: settings for name, (settings, _) in chosen.items()}
    for name, settings in config.items():
        if (path := Path(settings["data"]["path"])).suffix == ".arff":  # 0.1.0 cannot read it
            read_table(path, Reading.model_validate({})).frame.to_csv(
                folder / f"{name}.csv", index=False
            )
            config[name] = settings | {"data": f"{name}.csv"}
    (folder / "config.json").write_text(json.dumps({"studies": config}))
    targets = [f"results/{name}/summary.json" for name in chosen]
    flags = "--cores", str(CORES + 1), "--directory", folder, "--configfile", folder / "config.json"
    run(program(checkout, "snakemake"), *targets, *flags, cwd=checkout)


def predicted(checkout: Path, study: Path, rows: Path | str) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(run(program(checkout, "foldwise"), "predict", study, rows)))
