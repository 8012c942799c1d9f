"""This checkout beside an earlier one, in turns: `python -m benchmarks.earlier CHECKOUT [PART]`.

CHECKOUT is another work tree in which `make setup` has run.
"""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from benchmarks.harness import ROOT, print_table, program, run, timed
from benchmarks.tables import generated, saved

TINY_MODELS = ["ols", "lasso", "tree", "forest"]
LARGER = [(20_000, 20), (5000, 2000), (1_000_000, 20)]
COMPARE = "import sys, foldwise, pandas; foldwise.compare(pandas.read_csv(sys.argv[1]), target='y')"
Work = Callable[[Path], Any]
"""It is given a checkout."""


def cases(scratch: Path) -> Iterator[tuple[str, Work, int]]:
    """Each with the number of turns that it gets."""
    table = saved(generated(500, 10), scratch / "table.csv")
    new = saved(generated(10, 10, seed=1).drop(columns="y"), scratch / "new.csv")
    tiny = (saved(generated(50, 3, seed=seed), scratch / f"s{seed}.csv") for seed in range(20))
    studies = {one.stem: {"data": str(one), "target": "y", "models": TINY_MODELS} for one in tiny}
    (twenty := scratch / "twenty.json").write_text(json.dumps({"studies": studies}))
    california = ROOT / "config" / "examples" / "california.yaml"
    last: dict[Path, str] = {}

    def snakemake(config: Path, checkout: Path, fresh: bool = True) -> None:
        if fresh or checkout not in last:
            last[checkout] = mkdtemp(dir=scratch)
        flags = "--cores", "8", "--directory", last[checkout], "--configfile", config
        run(program(checkout, "snakemake"), *flags, cwd=checkout)

    def by_command(checkout: Path, table: Path = table) -> None:
        command = program(checkout, "foldwise"), "run", table, "--target", "y"
        run(*command, cwd=Path(mkdtemp(dir=scratch)))

    def by_compare(checkout: Path) -> Any:
        if not (checkout / "workflow" / "foldwise" / "api").exists():
            return by_command(checkout)
        return run(program(checkout, "python"), "-c", COMPARE, table, cwd=scratch)

    def predicting(checkout: Path) -> None:
        if not (home := scratch / f"predicting-{checkout == ROOT}").exists():
            home.mkdir()
            run(program(checkout, "foldwise"), "run", table, "--target", "y", cwd=home)
        run(program(checkout, "foldwise"), "predict", "results/table", new, cwd=home)

    def importing(checkout: Path) -> None:
        run(program(checkout, "python"), "-c", "import foldwise", cwd=scratch)

    yield "twenty studies of 50 rows, four families", partial(snakemake, twenty), 1
    yield "every default on 500 rows, `foldwise run`", by_command, 3
    yield "every default on 500 rows, `compare`", by_compare, 3
    yield "`foldwise predict` on 500 rows' study, for 10 rows", predicting, 7
    for rows, columns in LARGER:
        file = scratch / f"{rows}.parquet"
        name = f"every default on {rows:,} x {columns:,}, `foldwise run`"
        yield name, partial(by_command, table=saved(generated(rows, columns), file)), 1
    yield "California, to the report", partial(snakemake, california), 2
    yield "California, nothing to do", partial(snakemake, california, fresh=False), 10
    yield "`import foldwise`", importing, 30


def measure(earlier: Path, part: str) -> Iterator[list[Any]]:
    with TemporaryDirectory() as scratch:
        for name, work, turns in cases(Path(scratch)):
            if part in name:
                pairs = [
                    [timed(partial(work, one)) for one in (earlier, ROOT)] for _ in range(turns)
                ]
                before, now = map(min, zip(*pairs, strict=True))
                yield [name, before, now, before / now]


if __name__ == "__main__":
    rows = measure(Path(sys.argv[1]).resolve(), "".join(sys.argv[2:3]))
    print_table(["work", "earlier, s", "now, s", "x"], rows)
