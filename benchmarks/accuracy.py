"""Every default on five public tables, against FLAML's and AutoGluon's test RMSE on the same split.

Their figures are FLAML 2.8 and AutoGluon 1.6 (with LightGBM, XGBoost and CatBoost, without
PyTorch), each given 60 s on 2 cores, one run each. They are not run here.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import mirror, print_table, snakemake
from benchmarks.public import CONCRETE

TABLES = {
    "California": ("california_housing.csv", "MedHouseVal", 0.4509, 0.4325),
    "Ames": ("wild/ames_kaggle_train.csv", "SalePrice", 26_703, 24_497),
    "Credit": ("Credit.csv", "Balance", 91.8, 133.9),
    "diamonds": ("wild/diamonds.csv", "price", 527.1, 512.7),
    "concrete": ("wild/Concrete_Data.xls", CONCRETE, 4.634, 4.686),
}


def measure(scratch: Path) -> Iterator[list[Any]]:
    for name, (file, target, *theirs) in TABLES.items():
        study = {"data": str(mirror() / file), "target": target}
        study_with_split = study | {"split": {"duplicates": "independent"}}
        (config := scratch / "config.json").write_text(
            json.dumps({"studies": {name: study_with_split}})
        )
        seconds = snakemake(scratch, "--configfile", config)
        summary = json.loads((scratch / "results" / name / "summary.json").read_text())
        scores = [f"{score:,.5g}" for score in (summary["test_rmse"], *theirs)]
        yield [
            name,
            summary["winner"],
            *scores,
            f"{summary['test_rmse'] / min(theirs) - 1:+.1%}",
            seconds,
        ]


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        header = ["table", "winner", "foldwise", "FLAML", "AutoGluon", "to the better", "seconds"]
        print_table(header, measure(Path(folder)))
