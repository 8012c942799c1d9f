"""Every default, to the report, at every size: `python -m benchmarks.scale [PART OF A NAME]`."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.harness import BIN, job_costs, print_table, run, snakemake, timed
from benchmarks.tables import generated, saved

LINEAR = ("fit-ols", "fit-ridge", "fit-lasso", "fit-elastic_net")
STAGES = {
    "read, split": ("split",),
    "audit": ("audit",),
    "4 linear": LINEAR,
    "tree": ("fit-tree",),
    "forest": ("fit-forest",),
    "kernel": ("fit-kernel",),
    "network": ("fit-network",),
    "boosting": ("fit-boosting",),
    "blend": ("fit-blend",),
    "verdict": ("cross_validate",),
    "explain": ("explain",),
    "figures": ("figures",),
    "page": ("report",),
}
BARE_PREDICT = """
import json, sys, joblib, pandas
study, file = sys.argv[1:]
winner = json.load(open(f"{study}/summary.json"))["winner"]
rows = pandas.read_csv(file)
rows["prediction"] = joblib.load(f"{study}/models/{winner}/model.joblib").predict(rows)
rows.to_csv(sys.stdout, index=False)
"""


@dataclass(frozen=True)
class Case:
    rows: int
    columns: int
    suffix: str = ".csv"
    levels: int = 0
    studies: int = 1
    command: str = "snakemake"

    def __str__(self) -> str:
        extras = [f"{self.levels:,} levels"] * bool(self.levels)
        extras += [f"{self.studies} studies"] * (self.studies > 1)
        return ", ".join(
            [f"{self.rows:,} x {self.columns:,}", *extras, self.suffix[1:], self.command]
        )


CASES = [
    Case(50, 3),
    Case(50, 2000, ".xlsx", command="foldwise"),
    Case(50, 3, studies=20),
    Case(500, 10),
    Case(500, 10, command="foldwise"),
    Case(5000, 50, ".xlsx"),
    Case(5000, 2000, ".parquet"),
    Case(10_000, 10),
    Case(100_000, 3, levels=10_000, command="foldwise"),
    Case(100_000, 20),
    Case(1_000_000, 20),
]
AT_WORK = [Case(500, 10), Case(10_000, 10), CASES[-1]]


def whole_run(case: Case, folder: Path) -> list[Any]:
    folder.mkdir()
    studies = {}
    for seed in range(case.studies):
        frame = generated(case.rows, case.columns, case.levels, seed)
        studies[f"s{seed}"] = {
            "data": str(saved(frame, folder / f"s{seed}{case.suffix}")),
            "target": "y",
        }
    if case.command == "foldwise":
        command = BIN / "foldwise", "run", f"s0{case.suffix}", "--target", "y"
        seconds = timed(lambda: run(*command, cwd=folder))
    else:
        (folder / "config.json").write_text(json.dumps({"studies": studies}))
        seconds = snakemake(folder, "--configfile", folder / "config.json")
    costs = job_costs(folder / "results" / "s0")
    stages = [sum(costs[job].seconds for job in jobs) for jobs in STAGES.values()]
    return [case, seconds, max(cost.megabytes for cost in costs.values()), *stages]


def predictions(case: Case, folder: Path) -> Iterator[list[Any]]:
    for rows in (10, case.rows):
        new = saved(generated(rows, case.columns, seed=99).drop(columns="y"), folder / "new.csv")
        arguments = folder / "results" / "s0", new
        commands = (BIN / "foldwise", "predict"), (sys.executable, "-c", BARE_PREDICT)
        ours, bare = (timed(partial(run, *command, *arguments)) for command in commands)
        yield [f"{rows:,}", ours, bare, ours / bare]


def at_work(case: Case, folder: Path) -> Iterator[list[Any]]:
    new = saved(generated(100, case.columns, seed=99), folder / "new.csv")
    study = folder / "results" / "s0"
    for name, arguments in {
        "`predict`, 100 rows": ("predict", study, new),
        "with `--model ols`": ("predict", study, new, "--model", "ols"),
        "with `--model blend --reasons`": ("predict", study, new, "--model", "blend", "--reasons"),
        "`export`": ("export", study, folder / "export"),
    }.items():
        yield [case, name, timed(partial(run, BIN / "foldwise", *arguments), repeats=2)]


def main(part: str = "") -> None:
    with TemporaryDirectory() as scratch:
        folders = {
            case: Path(scratch, str(at)) for at, case in enumerate(CASES) if part in str(case)
        }
        print_table(
            ["case", "total, s", "peak, MB", *STAGES], map(whole_run, folders, folders.values())
        )
        used = (row for case in folders if case in AT_WORK for row in at_work(case, folders[case]))
        print_table(["study", "command", "seconds"], used)
        if CASES[-1] in folders:
            header = ["rows to predict", "`foldwise predict`, s", "bare pipeline, s", "ratio"]
            print_table(header, predictions(CASES[-1], folders[CASES[-1]]))


if __name__ == "__main__":
    main(*sys.argv[1:2])
