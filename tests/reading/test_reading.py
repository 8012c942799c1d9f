"""Each way of saving a table gives the clean file's frame."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from foldwise.config.source import Reading
from foldwise.errors import InputError
from foldwise.reading import unpacking
from foldwise.reading.table import read_new_rows, read_table, type_frame

CLEAN = pd.DataFrame(
    {
        "town": ["Isère", "NA", "Köln, Ost", "Isère", "None", "Köln, Ost"],
        "price": [1234.5, 0.25, np.nan, -17.125, 98765.43, 1.234],
        "rooms": [3, 12, 1500, 0, 7, 2],
        "sold": pd.to_datetime([f"2024-02-{day:02}" for day in (1, 3, 9, 13, 20, 29)]).as_unit(
            "us"
        ),
        "zip": ["00123", "10001", "02134", "00123", "99501", "10001"],
        "new": ["True", "False", "True", "True", "False", "False"],
    }
)
TEXT = CLEAN.to_csv(index=False, lineterminator="\n")
HEADER, BODY = TEXT.split("\n", 1)


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return packed.getvalue()


def workbook(**sheets):
    packed = io.BytesIO()
    with pd.ExcelWriter(packed, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=1, startcol=1)
    return packed.getvalue()


NATIVE = CLEAN.assign(new=CLEAN.new == "True")
NOTES = pd.DataFrame({"About": ["A survey"]})
FORMS = {
    "clean": TEXT,
    "semicolons": CLEAN.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y"),
    "tabs": CLEAN.to_csv(index=False, sep="\t", date_format="%m/%d/%y"),
    "pipes": CLEAN.to_csv(index=False, sep="|", date_format="%d %B %Y"),
    "all quoted": CLEAN.to_csv(index=False, quoting=1),
    "spaces before quotes": CLEAN.to_csv(index=False, quoting=1).replace('","', '", "'),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "windows-1252": TEXT.encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "title": "Sales, by town\n\n" + TEXT,
    "padded title": "Sales,,,,,\nExported:,2024-03-01,,,,\n,,,,,\n" + TEXT,
    "separator line": "sep=,\n" + TEXT,
    "groups above": "Place,Deal,,,,\n" + TEXT,
    "units": f"{HEADER}\n,EUR,-,,,\n{BODY}",
    "empty rows": TEXT.replace("\n", "\n\n , ,,,,\n", 3),
    "empty columns": TEXT.replace("\n", ",,\n"),
    "separator after rows only": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "repeated header": TEXT.replace("\nNone", f"\n{HEADER}\nNone"),
    "totals": TEXT + "Total,99984.289,1524,,,\nAverage,19996.86,254,,,\n\nSource: a survey\n",
    "totals with no label": TEXT + ",99984.289,1524,,,\n",
    "code fence": f"```csv\n{TEXT}```\n",
    "spaces and case": TEXT.replace("price", " price ").replace("True", "TRUE "),
    "gzip": gzip.compress(TEXT.encode()),
    "zip": zipped(**{"t.csv": TEXT, "README.txt": "hello", "__MACOSX/._t.csv": "x"}),
    "parquet": NATIVE.to_parquet(),
    "excel": workbook(data=NATIVE),
    "notes sheet first": workbook(notes=NOTES, data=NATIVE),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.DATA"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_frame(saved, form):
    path = saved(FORMS[form])
    assert_frame_equal(read_table(path, Reading()).frame, CLEAN, check_exact=True)
    schema = type_frame(CLEAN, Reading()).schema.learn_labels(CLEAN)
    assert_frame_equal(read_new_rows(path, schema, Reading()).typed, CLEAN, check_exact=True)


@pytest.mark.parametrize(
    "form", ["title", "units", "repeated header", "totals", "notes sheet first", "windows-1252"]
)
def test_what_is_left_out_or_guessed_is_reported(saved, form):
    assert "layout" in {item.kind for item in read_table(saved(FORMS[form]), Reading()).findings}


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ("floor area\n1\n2\n", {"floor area": [1, 2]}),
        ("town\nNew York\nLos Angeles\n", {"town": ["New York", "Los Angeles"]}),
        (",x\n0,5\n1,6\n", {"column_1": [0, 1], "x": [5, 6]}),
        ("x,x,X\n1,2,3\n", {"x": [1], "x_2": [2], "X": [3]}),
        ("a, m;b, s\n1,5;2,5\n3,5;4,5\n", {"a, m": [1.5, 3.5], "b, s": [2.5, 4.5]}),
        ("# x   y\n 1.5\t 2\n  3   4\n", {"x": [1.5, 3], "y": [2, 4]}),
        ("k,2019,2020\na,5,3\nb,1,8\n", {"k": ["a", "b"], "2019": [5, 1], "2020": [3, 8]}),
        ("y,900,902\n1,5,3\n2,1,8\n", {"y": [1, 2], "900": [5, 1], "902": [3, 8]}),
        ("1h,24h\n5,3\n1,8\n", {"1h": [5, 1], "24h": [3, 8]}),
        ("By,Ann\nOn,2024-01-31\n\nx,y\n1,2\n3,4\n5,6\n", {"x": [1, 3, 5], "y": [2, 4, 6]}),
        ("x,y\nkg,m\n1,2\n3,4\n5,6\n", {"x": [1, 3, 5], "y": [2, 4, 6]}),
        ("x,y\n-,-\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("```\nx\n1\n2\n3\n```\n", {"x": [1, 2, 3]}),
        ("x,y\n\n1,2\n3,4\n", {"x": [1, 3], "y": [2, 4]}),
        ("k,y\na,1\nb,2\nTotal,7\n", {"k": ["a", "b", "Total"], "y": [1, 2, 7]}),
        ("k,y\na,1\nb,2\nTotal,3\n", {"k": ["a", "b"], "y": [1, 2]}),
        (
            "A,,B,,y\nlo,hi,lo,hi,\n1,2,3,4,5\n",
            {"A lo": [1], "A hi": [2], "B lo": [3], "B hi": [4], "y": [5]},
        ),
        (
            "A,,B,,\nlo,hi,lo,hi,y\n1,2,3,4,5\n",
            {"A lo": [1], "A hi": [2], "B lo": [3], "B hi": [4], "y": [5]},
        ),
        (
            "k,t,y\na,2021,1\nb,2023,2\nTotal,2022,7\n",
            {"k": ["a", "b", "Total"], "t": [2021, 2023, 2022], "y": [1, 2, 7]},
        ),
        ("k,y\nAverage,1\nb,3\nAverage,2\n", {"k": ["Average", "b", "Average"], "y": [1, 3, 2]}),
        (
            "k,n,p,q\na,1,5,7\nb,2,9,1\nTotal,3,7.7,3\n",
            {"k": ["a", "b"], "n": [1, 2], "p": [5, 9], "q": [7, 1]},
        ),
        ("a,b\n950k,1.2M\n8,3\n7,4\n", {"a": [950_000, 8, 7], "b": [1_200_000, 3, 4]}),
        ("k,y\nGood,1\nAverage,2\n", {"k": ["Good", "Average"], "y": [1, 2]}),
        ('k,y\n"a\nb",1\n5" pipe,2\n', {"k": ["a\nb", '5" pipe'], "y": [1, 2]}),
        ('"x"\t"y"\n"a"\t1\t2\n"b"\t3\t4\n', {"column_1": ["a", "b"], "x": [1, 3], "y": [2, 4]}),
    ],
)
def test_small_layouts(saved, text, columns):
    assert read_table(saved(text), Reading()).frame.to_dict("list") == columns


@pytest.mark.parametrize(
    "text",
    [
        "1,2.5\n3,4\n",
        "1;2,5\n3;4\n",
        "a,b\n1,2.5\n3,4\n",
        "A study of 2 things\nRows: 2\n\nData:  y   x\n   1   2.5\n   3     4\n   \n",
    ],
)
def test_names_stand_in_for_a_header(saved, text):
    frame = read_table(saved(text), Reading(names=["y", "x"])).frame
    assert frame.to_dict("list") == {"y": [1, 3], "x": [2.5, 4]}


def test_a_short_row_keeps_its_place_and_is_reported(saved):
    table = read_table(saved("x,y,z\n1,2,3\n\n4,5\n6,7,8\n"), Reading())
    assert table.frame.fillna(0).to_numpy().tolist() == [[1, 2, 3], [4, 5, 0], [6, 7, 8]]
    assert "row 4" in table.findings[0].message


def test_keys_settle_the_layout(saved):
    options = Reading(header_row=2, separator=":", encoding="cp1251")
    table = read_table(saved("a:b\n7:3\nЯ:2\n".encode("cp1251")), options)
    assert table.frame.to_dict("list") == {"7": ["Я"], "3": [2]}


def test_two_sheets_with_tables_raise_a_question(saved):
    path = saved(workbook(first=CLEAN[:4], second=CLEAN))
    table = read_table(path, Reading())
    assert len(table.frame) == 4
    assert table.findings[0].question
    assert len(read_table(path, Reading(sheet="Second")).frame) == 6


@pytest.mark.parametrize(
    ("content", "options", "key", "words"),
    [
        ("", {}, "", "empty"),
        ("\n \n", {}, "", "empty"),
        ("x,y\n", {}, "", "no rows"),
        ("<!DOCTYPE html><html>", {}, "", "web page"),
        ('[{"x": 1}', {}, "", "JSON file is damaged"),
        (b"$FL2@(#) SPSS DATA FILE", {}, "", "an SPSS file"),
        (b"SQLite format 3\0", {}, "", "SQLite"),
        (gzip.compress(FORMS["gzip"]), {}, "", "archive in an archive"),
        (bytes(range(256)) * 9, {}, "", "not text"),
        ("x,y\n1,2\n".encode("utf-16-le"), {}, "", "encoding"),
        (FORMS["gzip"][:-20], {}, "", "damaged"),
        (FORMS["parquet"][:-20], {}, "", "damaged"),
        (zipped(**{"a.csv": TEXT, "b.csv": TEXT}), {}, "", "'a.csv', 'b.csv'"),
        (FORMS["excel"], {"sheet": "dat"}, "sheet", "Did you mean 'data'"),
        ("M,0.4,15\nF,0.3,7\nM,0.5,9\n", {}, "names", "looks like data"),
        ("1,2,3\n4,5,6\n", {"names": ["a", "b"]}, "names", "2 names for 3 columns"),
        ("x,y\n1,2\n3,4,5\n6,7\n8,9\n", {}, "", "row 3 has 3 cells"),
        ('x,y\n1,a\n2,"b\n3,c\n4,d\n5,e\n', {}, "", "row 3 opens a quote"),
        (TEXT, {"header_row": 50}, "header_row", "row 50"),
        (TEXT, {"types": {"prize": "text"}}, "types", "Did you mean 'price'"),
        (TEXT, {"types": {"town": "date"}}, "types", "no cell"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_refusals_name_the_cause(saved, content, options, key, words):
    with pytest.raises(InputError, match=words) as caught:
        read_table(saved(content), Reading(**options))
    assert caught.value.key == key
    assert caught.value.message.partition(": ")[0].endswith("/table.DATA")


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_BYTES", "x\n" + "1\n" * 5000),
        ("MAX_BYTES", gzip.compress(b"1\n" * 5000)),
        ("MAX_BYTES", zipped(t="1\n" * 5000)),
        ("MAX_CELLS", "x,y\n" + "1,2\n" * 5000),
        ("MAX_CELLS", pd.DataFrame({"x": range(5000)}).to_parquet()),
    ],
    ids=["text", "gzip", "zip", "cells", "parquet"],
)
def test_limits(saved, monkeypatch, limit, content):
    monkeypatch.setattr(unpacking, limit, 1000)
    with pytest.raises(InputError, match="limit"):
        read_table(saved(content), Reading())


@given(st.text(',;\t "\n\r.-/019aeNA?%\0é', max_size=60), st.sampled_from([None, ["a", "e"]]))
def test_any_text_is_read_or_refused(tmp_path_factory, text, names):
    path = tmp_path_factory.mktemp("any") / "table.csv"
    path.write_text(text, encoding="utf-8")
    try:
        frame = read_table(path, Reading(names=names)).frame
    except InputError as error:
        assert error.message.endswith(".")
    else:
        assert frame.columns.is_unique
        assert set(map(str, frame.dtypes)) <= {"int64", "float64", "str", "datetime64[us]"}


@pytest.mark.parametrize(
    ("name", "shape", "text_columns"),
    [
        ("wild/ames_kaggle_train.csv", (1460, 81), 43),
        ("wild/Auto.csv", (397, 9), 1),
        ("wild/bike_hour.csv", (17379, 17), 0),
        ("wild/Concrete_Data.xls", (1030, 9), 0),
        ("wild/diamonds.csv", (53940, 10), 3),
        ("wild/Hitters.csv", (322, 21), 4),
        ("wild/parkinsons_updrs.data", (5875, 22), 0),
        ("wild/peach_spectra_brix.csv", (50, 601), 0),
        ("wild/winequality-red.csv", (1599, 12), 0),
        ("nist/Filip.dat", (82, 2), 0),
        ("nist/Longley.dat", (16, 7), 0),
    ],
)
def test_public_files(mirror, name, shape, text_columns):
    frame = read_table(mirror / name, Reading()).frame
    assert frame.shape == shape
    assert (frame.dtypes == "str").sum() == text_columns


def test_an_unknown_encoding_is_refused():
    with pytest.raises(ValueError, match="not known"):
        Reading(encoding="klingon")
