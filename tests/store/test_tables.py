import csv

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from foldwise.store.tables import load_table, save_tables


def test_text_cannot_become_a_formula_and_numbers_stay_numbers(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "+cmd|x", " =x", "-4.5", "+1,5", "-1e-3", "a=b"]
    save_tables({"t": pd.DataFrame({"=head": cells, "n": -1.5})}, tmp_path)
    with (tmp_path / "tables" / "t.csv").open(newline="") as file:
        written = list(csv.reader(file))
    assert [row[0] for row in written] == ["'=head", *("'" + c for c in cells[:5]), *cells[5:]]
    assert {row[1] for row in written[1:]} == {"-1.5"}


@given(
    text=st.text('=+-@ a1,"<é', min_size=1).filter(str.strip),
    number=st.floats(allow_nan=False, allow_infinity=False),
)
def test_a_table_is_read_back_exactly(tmp_path_factory, text, number):
    folder = tmp_path_factory.getbasetemp()
    save_tables({"t": pd.DataFrame({"term": [text], "value": [number]})}, folder)
    assert load_table(folder, "t").iloc[0].tolist() == [text, number]
