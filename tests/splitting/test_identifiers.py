import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.splitting.identifiers import find_identifiers

ROWS = 200
COUNT = np.arange(1, ROWS + 1)
SCATTERED = np.random.default_rng(0).choice(10**6, ROWS, replace=False)
HASHES = [f"{value:08x}" for value in SCATTERED]


def identifiers(columns, spared=()):
    return [finding.column for finding in find_identifiers(pd.DataFrame(columns), spared)]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("instant", COUNT),
        ("instant", np.delete(COUNT, [5, 70])),
        ("counter", COUNT + 5000),
        ("X", COUNT),
        ("Id", [3, 1, 2]),
        ("id", np.where(COUNT == 7, np.nan, SCATTERED)),
        *[(name, SCATTERED) for name in ("column_1", "Unnamed: 0", "index", "PassengerId", "PID")],
        *[(name, SCATTERED) for name in ("order_no", "Serial No.", "userid", "row_key", "#")],
        ("token", HASHES),
        ("name", HASHES[:-5] + HASHES[:5]),
    ],
)
def test_identifiers_are_found(name, values):
    assert identifiers({name: values}) == [name]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *[(name, COUNT) for name in ("x", "dose_mg", "Age", "day", "t")],
        *[(name, COUNT + 1800) for name in ("year", "Jahr", "column_1", "yearID")],
        *[
            (name, SCATTERED)
            for name in ("price", "paid", "number", "price_index", "number_of_votes")
        ],
        *[(name, SCATTERED) for name in ("ID (mm)", "id_cm")],
        ("inhabitants", np.sort(SCATTERED)),
        ("nitrogen", np.arange(10, 60)),
        ("nitrogen", COUNT * 5),
        ("index", SCATTERED / 7),
        ("when", pd.date_range("2020-01-01", periods=ROWS)),
        ("quarter", [f"{1950 + i // 4}-Q{i % 4 + 1}" for i in range(ROWS)]),
        ("subject#", COUNT // 10),
        ("customer_id", HASHES[:100] * 2),
        ("colour", ["red", "green", "blue"]),
        ("remark", HASHES[:10] + [None] * 190),
        ("id", [np.nan] * ROWS),
    ],
)
def test_measurements_dates_and_subjects_are_kept(name, values):
    assert identifiers({name: values}) == []


def test_the_message_says_how_to_keep_the_column():
    (finding,) = find_identifiers(pd.DataFrame({"id": COUNT, "key": COUNT}), ["key"])
    assert (finding.kind, finding.column, finding.rows) == ("identifier", "id", ROWS)
    assert finding.advice[0][1] == {"features.keep": ["id"]}


@given(st.lists(st.floats(), min_size=30, max_size=30))
def test_the_target_changes_nothing(target):
    assert identifiers({"instant": COUNT[:30], "id": target}, ["id"]) == ["instant"]
