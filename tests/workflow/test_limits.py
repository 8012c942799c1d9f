"""What is too large is refused in one line, within a cap on memory and on processor time."""

import resource

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tests.studies import houses, run_on

from foldwise.errors import InputError
from foldwise.features.recipe import Recipe
from foldwise.fitting.applying import predict_rows

LISTS = ["&a0 [1,1,1,1,1,1,1,1,1,1]", *(f"&a{at + 1} [{f'*a{at},' * 10}]" for at in range(9))]
GRID = "{from: 1, to: 2, steps: 9000}"


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (1_000_000_000,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def refusal(project, text, command=("snakemake",)):
    (project.folder / "c.yaml").write_text(f"target: price\n{text}\n")
    arguments = (
        ("run", "c.yaml")
        if command == ("foldwise",)
        else (*project.bare_command[1:], "-c1", "--configfile", "c.yaml")
    )
    output = project.call(*command, *arguments, fails=True, preexec_fn=capped)
    assert "Traceback" not in output
    return output


@pytest.mark.parametrize(
    ("models", "words"),
    [
        (f"{{ridge: {{alpha: [{', '.join(LISTS)}]}}}}", "over 1,000,000 values"),
        ("{ridge: {alpha: &a [*a]}}", "holds itself"),
        ("{forest: {n_estimators: 1000000000}}", "1,000,000,000 trees"),
        ("{boosting: {num_trees: 1000000000}}", "1,000,000,000 trees"),
        (f"{{ridge: {{alpha: {GRID}}}}}\ncv: {{folds: 45, repeats: 100}}", "40,500,000 fits"),
    ],
    ids=["aliases", "loop", "forest", "boosting", "fits"],
)
def test_a_config_that_asks_too_much(new, models, words):
    assert words in refusal(new, f"data: houses.csv\nmodels: {models}")


def test_a_config_that_is_nested_without_end(new):
    assert "nested" in refusal(new, f"data: {'[' * 5000}{']' * 5000}", ("foldwise",))


def test_a_small_parquet_file_that_holds_gigabytes(new):
    cells = pa.DictionaryArray.from_arrays(np.zeros(60_000, np.int32), ["x" * 100_000])
    pq.write_table(
        pa.table({"price": cells}),
        new.folder / "t.parquet",
        store_schema=False,
        compression="zstd",
        write_statistics=False,
    )
    assert (new.folder / "t.parquet").stat().st_size < 5000
    assert "6.0 GB" in refusal(new, "data: t.parquet")


def test_a_workbook_with_one_far_cell(new):
    book = openpyxl.Workbook()
    book.active.append(["size", "price"])
    book.active["Z1048576"] = 1
    (new.folder / "in").mkdir()
    book.save(new.folder / "in" / "t.xlsx")
    assert "in/t.xlsx: a sheet reaches to Z1048576" in refusal(new, "data: in/t.xlsx")


def test_a_few_draws_from_an_enormous_grid_simply_run():
    names = (
        "ccp_alpha",
        "min_impurity_decrease",
        "min_weight_fraction_leaf",
        "max_features",
        "min_samples_leaf",
    )
    grids = {name: {"from": 0.01, "to": 0.4, "steps": 9000} for name in names}
    run = run_on(houses(), models={"tree": grids | {"n_iter": 5}})
    assert run.rows("candidates", "tree")["cv_rmse"].notna().sum() == 5


def test_labels_are_looked_up_once_however_many_rows_are_predicted(monkeypatch):
    pipeline, rows, calls = run_on(houses(), models="ols").pipeline("ols"), houses(20_000), []
    expected, matrix = pipeline.predict(rows), Recipe.matrix
    monkeypatch.setattr(Recipe, "matrix", lambda *given: calls.append(1) or matrix(*given))
    assert predict_rows(pipeline, rows, threads=1) == pytest.approx(expected)
    assert len(calls) == 1


def test_a_message_cuts_a_long_cell_and_holds_no_terminal_code():
    message = str(InputError(f"no column '{'x' * 10**6}\x1b[2J'. Add it.\x07", "a\x1b"))
    assert len(message) < 200
    assert message.isprintable()
