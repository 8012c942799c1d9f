"""New rows are read as the training rows were."""

import io
import pickle

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from foldwise.config.source import Reading
from foldwise.errors import InputError
from foldwise.reading.conversion import conform
from foldwise.reading.schema import Schema
from foldwise.reading.table import read_new_rows, read_table, type_frame

TEXT = """\
,Alley,power,code,day,new,size,size
1,NA,130,007,13/01/2024,true,1.5,3
2,Paved,?,012,01/02/2024,false,inf,-200
3,NA,95.5,120,02/03/2024,true,2.5,5
"""


@pytest.fixture
def table(tmp_path):
    (tmp_path / "train.csv").write_text(TEXT)
    return read_table(tmp_path / "train.csv", Reading(missing=[-200]))


@pytest.fixture
def schema(table):
    return table.schema.learn_labels(table.frame)


@pytest.fixture
def new_rows(tmp_path, schema):
    def read(text, needed, **options):
        (tmp_path / "new.csv").write_text(text)
        rows = read_new_rows(tmp_path / "new.csv", schema.select(needed), Reading(**options))
        return rows.written, rows.typed

    return read


def test_a_schema_survives_json_and_pickle(schema):
    assert Schema.from_json(schema.to_json()) == schema == pickle.loads(pickle.dumps(schema))
    assert [field.name for field in schema.fields if field.unnamed] == ["column_1"]


@pytest.mark.parametrize("options", [{}, {"dtype": str, "keep_default_na": False}])
def test_what_pandas_read_conforms(table, schema, options):
    raw = pd.read_csv(io.StringIO(TEXT), **options)
    before = raw.copy()
    assert_frame_equal(conform(raw, schema), table.frame)
    assert_frame_equal(raw, before)


def test_columns_are_found_by_name_and_the_index_is_kept(table, schema):
    rows = table.frame.iloc[[2, 0, 0]]
    shuffled = rows.iloc[:, ::-1].rename(columns=lambda name: f" {name.upper()}").assign(more=1)
    assert_frame_equal(conform(shuffled, schema), rows)


def test_no_rows_conform_too(table, schema):
    assert_frame_equal(conform(table.frame[:0].astype(str), schema), table.frame[:0], False)


def test_typed_and_conformed_frames_can_be_edited(table, schema):
    for frame in (table.frame, conform(pd.read_csv(io.StringIO(TEXT), dtype=str), schema)):
        frame.loc[0, ["column_1", "power", "day"]] = [9, 9.5, pd.Timestamp("2020-01-01")]
        assert frame.power[0] == 9.5


def test_a_missing_column_is_named(table, schema):
    with pytest.raises(InputError, match=r"no column 'power'.*Did you mean 'powr'"):
        conform(table.frame.rename(columns={"power": "powr"}), schema)


def test_labels_take_the_learned_spelling_and_unreadable_cells_become_gaps(schema):
    rows = pd.DataFrame({"Alley": [" PAVED", "Dirt"], "power": ["lots", "5 lb"], "day": "soon"})
    result = conform(rows, schema.select(rows))
    assert result.Alley.tolist() == ["Paved", "Dirt"]
    assert result[["power", "day"]].isna().all(axis=None)


def test_a_real_gap_is_not_taken_for_the_label_na():
    table = type_frame(pd.DataFrame({"k": ["NA", None, "a"], "y": [1, 2, 3]}), Reading())
    assert_frame_equal(conform(table.frame, table.schema.learn_labels(table.frame)), table.frame)


@pytest.mark.parametrize(
    ("text", "power", "day"),
    [
        ("power,day\n1.234,01/02/2024\n", 1.234, "2024-02-01"),
        ("DAY;Power\n01/13/2024;1,5\n", 1.5, "2024-01-13"),
        ("power;day;other;until\n1.234;01/02/2024;0,5;01/13/2024\n", 1234, "2024-01-02"),
        ("Offers\n\npower,day\n$5,45322\n", 5, "2024-01-31"),
    ],
)
def test_the_file_speaks_first_and_the_schema_settles_the_rest(new_rows, text, power, day):
    _, rows = new_rows(text, ["power", "day"])
    assert rows.to_dict("list") == {"power": [power], "day": [pd.Timestamp(day)]}


def test_a_date_that_nothing_settles_is_refused():
    schema = type_frame(pd.DataFrame({"day": ["2024-01-31"]}), Reading()).schema
    with pytest.raises(InputError, match="day_first"):
        conform(pd.DataFrame({"day": ["01/02/2024"]}), schema)


def test_the_echo_is_as_written(new_rows):
    echo, rows = new_rows("note,code,power\n=1+1,7, 1.50\n,012,?\n", ["code", "power"])
    assert echo.to_numpy().tolist() == [["=1+1", "7", " 1.50"], ["", "012", "?"]]
    assert rows.code.tolist() == ["007", "012"]


@pytest.mark.parametrize("text", ["NA,5,9\n", "NA,5\n", "power,Alley\n5,NA\n"])
def test_with_names_a_header_and_the_target_are_optional(new_rows, text):
    _, rows = new_rows(text, ["Alley", "power"], names=["Alley", "power", "y"])
    assert rows.to_dict("list") == {"Alley": ["NA"], "power": [5]}


CELLS = ["1", "2.5", "007", "NA", "?", "", "a", "A ", "TRUE", "2024-01-31", "$3", "inf", "0,5"]


@given(st.lists(st.sampled_from(CELLS), min_size=1, max_size=8))
def test_typed_rows_are_left_as_they_are(cells):
    table = type_frame(pd.DataFrame({"x": cells}), Reading())
    assert_frame_equal(conform(table.frame, table.schema.learn_labels(table.frame)), table.frame)
