"""One table in any two forms, and files that are damaged at random."""

import datetime
import io
import json

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from pytest import approx
from tests.studies import run_study

import foldwise
from foldwise.config.settings import Study
from foldwise.config.source import Reading
from foldwise.errors import InputError
from foldwise.reading.conversion import conform
from foldwise.reading.table import read_new_rows, read_table, type_frame


def by(write, **options):
    def saved(frame):
        write(frame, packed := io.BytesIO(), **options)
        return packed.getvalue()

    return saved


def as_written(frame):
    """Dates and durations as text, for a format that has no type for them."""
    return frame.astype(dict.fromkeys(frame.select_dtypes(["datetime", "timedelta"]), "str"))


def arff(frame):
    frame, lines = as_written(frame), ["@relation t"]
    for name, column in frame.items():
        labels = ",".join(f"'{label}'" for label in column.dropna().unique())
        lines.append(
            f"@attribute {name} {'numeric' if column.dtype.kind in 'if' else f'{{{labels}}}'}"
        )
    return "\n".join(
        [
            *lines,
            "@data",
            frame.to_csv(header=False, index=False, na_rep="?", quotechar="'", quoting=2).replace(
                "'?'", "?"
            ),
        ]
    ).encode()


def records(frame):
    return as_written(frame).astype(object).where(frame.notna(), None).to_dict("records")


def excel(frame):
    book = openpyxl.Workbook()
    for row in [frame.columns, *frame.astype(object).where(frame.notna(), None).to_numpy()]:
        book.active.append(list(row))
    return by(lambda _, file: book.save(file))(frame)


FORMS = {
    "csv": by(pd.DataFrame.to_csv, index=False),
    "semicolons": by(pd.DataFrame.to_csv, index=False, sep=";", decimal=",", encoding="utf-16"),
    "gzip": by(pd.DataFrame.to_csv, index=False, sep="\t", compression="gzip"),
    "excel": excel,
    "parquet": by(pd.DataFrame.to_parquet),
    "feather": by(pd.DataFrame.to_feather),
    "json": lambda frame: json.dumps(records(frame), indent=1).encode(),
    "json lines": lambda frame: "\n".join(map(json.dumps, records(frame))).encode(),
    "stata": lambda frame: by(pd.DataFrame.to_stata, write_index=False, version=118)(
        as_written(frame.astype(dict.fromkeys(frame.select_dtypes(bool), "str")))
    ),
    "arff": lambda frame: arff(frame.select_dtypes(exclude=["datetime", "timedelta"])),
}
COLUMNS = {
    "count": lambda random, rows: random.randint(-5, 2000, rows),
    "amount": lambda random, rows: random.normal(0, 1e4, rows).round(2),
    "gappy": lambda random, rows: np.where(
        np.arange(rows) % 4 == 1, np.nan, random.rand(rows).round(5)
    ),
    "town": lambda random, rows: random.choice(["Köln", "São Paulo", "NA", "a; b"], rows),
    "code": lambda random, rows: np.resize(["007", "120", "045"], rows),
    "member": lambda random, rows: random.rand(rows) < 0.5,
    "day": lambda random, rows: pd.to_datetime(random.randint(0, 20_000, rows), unit="D"),
    "seen": lambda random, rows: pd.to_datetime(random.randint(0, 2**30, rows), unit="s"),
    "wait": lambda random, rows: pd.to_timedelta(random.randint(1, 10**6, rows), unit="s"),
}


def table_of(names, rows, seed):
    random = np.random.RandomState(seed)
    frame = pd.DataFrame({name: COLUMNS[name](random, rows) for name in names})
    return frame.assign(y=random.normal(50, 9, rows).round(2))


def saved(folder, content):
    (path := folder / f"{len(list(folder.iterdir()))}.data").write_bytes(content)
    return path


@given(
    st.lists(st.sampled_from(list(COLUMNS)), min_size=1, unique=True),
    st.integers(3, 25),
    st.integers(0, 99),
    st.permutations(list(FORMS)),
)
def test_any_two_forms_give_the_same_values(tmp_path_factory, names, rows, seed, forms):
    frame, folder = table_of(names, rows, seed), tmp_path_factory.mktemp("forms")
    first, second = (saved(folder, FORMS[form](frame)) for form in forms[:2])
    one, other = read_table(first, Reading()), read_table(second, Reading())
    shared = [name for name in one.frame if name in other.frame]
    assert len(shared) == len(frame.columns) or "arff" in forms[:2]
    assert_frame_equal(one.frame[shared], other.frame[shared], check_exact=True)
    schema = one.schema.learn_labels(one.frame).select(shared)
    assert_frame_equal(
        read_new_rows(second, schema, Reading()).typed, one.frame[shared], check_exact=True
    )


def trained_on(path, **data):
    settings = {
        "data": {"path": str(path)} | data,
        "target": "y",
        "models": {"ridge": {"alpha": 1}},
    }
    run = run_study(Study.model_validate(settings))
    return run, foldwise.load(run.after("cross_validate"))


def test_predictions_do_not_depend_on_the_form_that_trained_the_model(tmp_path):
    frame = table_of(COLUMNS, 60, 0)
    paths = [saved(tmp_path, FORMS[form](frame)) for form in FORMS if form != "arff"]
    studies = [trained_on(path) for path in paths]
    expected = studies[0][1].predict(frame, "ridge")
    assert not expected["note"].str.contains("read as missing|unseen").any()
    for (_, study), path in zip(studies, reversed(paths), strict=True):
        assert_frame_equal(study.predict(path, "ridge"), expected)


SPELLINGS = (
    "1|2.5|0,5|007|NA||?|a|A |TRUE|no|$3|$1.2m|950k|5 kg|6 lb|12%|<3|13:45|25:30|2 days|1h 5m|inf"
    "|2024-01-31|31/01/24|17-Nov|2 Mär 2021|45322|1e400"
)
CELLS = st.sampled_from(SPELLINGS.split("|"))


@settings(max_examples=200)
@given(st.lists(CELLS, min_size=1, max_size=6), st.sampled_from([None, "number", "date"]))
def test_the_training_cells_are_read_alike_as_new_rows(cells, kind):
    frame = pd.DataFrame({"x": cells, "row": range(len(cells))})
    try:
        table = type_frame(frame, Reading(types={"x": kind} if kind else {}))
    except InputError:
        return
    schema = table.schema.learn_labels(table.frame)
    for rows in (slice(None), slice(1)):
        known = table.frame[rows]["x"].notna()
        assert (
            conform(frame[rows], schema)["x"][known].tolist()
            == table.frame[rows]["x"][known].tolist()
        )


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_file_is_read_or_refused(tmp_path, form):
    random, content = np.random.RandomState(0), FORMS[form](table_of(COLUMNS, 8, 0))
    refused = 0
    for turn in range(25):
        damaged = np.frombuffer(content, np.uint8)[
            : None if turn % 5 else random.randint(len(content))
        ].copy()
        damaged[random.randint(len(damaged), size=turn % 4)] = random.randint(256)
        try:
            read_table(saved(tmp_path, damaged.tobytes()), Reading())
        except InputError:
            refused += 1
    assert refused < 25


@settings(max_examples=200)
@given(
    st.lists(
        st.text("0123456789.,:-+/ <$%()ekmMhdPTZ年NovMär", max_size=12), min_size=1, max_size=5
    ),
    st.sampled_from([None, "number", "date"]),
)
def test_any_cells_are_read_or_refused(cells, kind):
    try:
        frame = type_frame(
            pd.DataFrame({"x": cells}), Reading(types={"x": kind} if kind else {})
        ).frame
    except InputError as error:
        assert error.message.endswith(".")
    else:
        assert str(frame["x"].dtype) in ("int64", "float64", "str", "datetime64[us]")


def workbook(rows, merged=(), percent=""):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for cell in book.active[percent][1:] if percent else ():
        cell.number_format = "0.0%"
    return by(lambda _, file: book.save(file))(None)


def test_a_sheet_is_read_as_a_person_sees_it(tmp_path):
    rows = [["Harvest"], ["soil", "Heat", None, "Rain", None], [None, 2019, 2020, 2019, 2020]]
    rows += [["clay", 1, 2, 3, 4], [None, 5, 6, 7, 9], ["sand", 2, 2, 1, 1]]
    path = saved(tmp_path, workbook(rows, ["A1:E1", "A2:A3", "B2:C2", "D2:E2", "A4:A5"]))
    frame = read_table(path, Reading()).frame
    assert list(frame) == ["soil", "Heat 2019", "Heat 2020", "Rain 2019", "Rain 2020"]
    assert frame["soil"].tolist() == ["clay", "clay", "sand"]


def test_a_merged_name_takes_no_row_of_data_with_it(tmp_path):
    path = saved(
        tmp_path, workbook([["id", "Size", None, "y"], ["a", 1, 5, 2], ["b", 2, 6, 9]], ["B1:C1"])
    )
    assert read_table(path, Reading()).frame["y"].tolist() == [2, 9]


def test_a_duration_is_not_taken_for_a_bare_number_of_seconds():
    schema = type_frame(pd.DataFrame({"minutes": [90, 45]}), Reading()).schema
    assert conform(pd.DataFrame({"minutes": ["1h 30m"]}), schema)["minutes"].isna().all()


def test_a_percentage_is_the_same_in_a_sheet_and_in_text(tmp_path):
    shares = np.random.RandomState(0).randint(1, 990, 400)
    sheet = saved(
        tmp_path, workbook([["x", "y"], *([one / 1000, one] for one in shares)], percent="A")
    )
    text = saved(tmp_path, "\n".join(["x,y", *(f"{one / 10}%,{one}" for one in shares)]).encode())
    assert read_table(sheet, Reading()).frame["x"].tolist() == (shares / 10).tolist()
    _, study = trained_on(text)
    assert_frame_equal(study.predict(sheet), study.predict(text))
    with pytest.raises(InputError, match="may mean"):
        study.predict(pd.read_excel(sheet, engine="openpyxl"))
    _, study = trained_on(
        saved(tmp_path, FORMS["csv"](pd.DataFrame({"x": shares / 1000, "y": shares})))
    )
    with pytest.raises(InputError, match="If it was a fraction"):
        study.predict(text)


def test_parquets_types_are_kept(tmp_path):
    days = pd.date_range("2020-01-01", periods=3, unit="us")
    frame = pd.DataFrame({"zone": pd.Categorical([10, 20, 10]), "month": days.to_period("M")}, days)
    frame = frame.assign(day=pd.array(days.date, pd.ArrowDtype(pa.date32())), tags=[[1], [], None])
    table = pa.Table.from_pandas(frame.assign(level=np.float32([1.5, -999.9, 2]), big=days.date))
    notes = table.schema.pandas_metadata
    next(one for one in notes["columns"] if one["name"] == "big")["numpy_type"] = "dbdate"
    pq.write_table(table.replace_schema_metadata({"pandas": json.dumps(notes)}), tmp_path / "t")
    read = read_table(tmp_path / "t", Reading(missing=[-999.9]))
    assert read.frame["zone"].tolist() == ["10", "20", "10"]
    assert all(read.frame[name].tolist() == list(days) for name in ("column_1", "day", "big"))
    assert read.frame["month"].dt.day.tolist() == [1] * 3
    assert read.frame["level"].isna().tolist() == [False, True, False]
    assert any(one.column == "tags" and "lists" in one.message for one in read.findings)


def test_a_far_date_survives_int96_and_a_study(tmp_path):
    until = [datetime.datetime(9999, 12, 31), *pd.date_range("2020-01-01", periods=59)]
    table = pa.table({"until": pa.array(until, pa.timestamp("us")), "y": np.arange(60) % 7})
    pq.write_table(table, tmp_path / "t", use_deprecated_int96_timestamps=True, store_schema=False)
    run, study = trained_on(tmp_path / "t")
    assert pd.concat([run.split.train, run.split.test])["until"].max() == until[0]
    assert not study.summary["failed"]
    assert run.after("report")


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_json_as_pandas_writes_it(tmp_path, orient):
    frame = table_of(["count", "gappy", "town", "code"], 12, 0)
    content = frame.to_json(orient=orient, **{"index": False} if orient == "table" else {})
    assert_frame_equal(read_table(saved(tmp_path, content.encode()), Reading()).frame, frame)


@pytest.mark.parametrize(
    ("trained", "new", "expected"),
    [
        (["yes", "no"], [True, False], ["yes", "no"]),
        ([True, False], ["0", "Y"], ["False", "True"]),
        ([1, 0], ["true", "No"], [1, 0]),
        (["F", "M"], ["0", "f"], ["0", "F"]),
        (["2 days", "3 days"], pd.to_timedelta([12, 48], unit="h"), [0.5, 2]),
        (["58:30", "1:02:10"], ["20:00", "5 min"], [1200, 300]),
        (["1:02:10", "0:58:30"], ["58:30"], [3510]),
        (pd.Categorical([1.125, 2]), ["1.125"], ["1.1250"]),
        (["950k", "80"], ["1.2m", "7"], [1.2e6, 7]),
    ],
)
def test_new_rows_may_spell_a_value_otherwise(trained, new, expected):
    table = type_frame(pd.DataFrame({"x": trained}), Reading())
    assert (
        conform(pd.DataFrame({"x": new}), table.schema.learn_labels(table.frame))["x"].tolist()
        == expected
    )


def test_no_row_to_predict_for_vanishes_in_silence(tmp_path):
    _, study = trained_on(saved(tmp_path, FORMS["csv"](table_of(["town", "count"], 40, 0))))
    firm = saved(tmp_path, b"town,count\nNA,1\nNA,2\nTotal,9\n")
    assert len(study.predict(firm, "ridge")) == 3
    with pytest.warns(UserWarning) as said:
        assert (
            len(study.predict(saved(tmp_path, b"town,count\nNA,1\n,\nNA,2\nTotal,3\n"), "ridge"))
            == 2
        )
    assert ["row 5" in str(said[0].message), "row 3" in str(said[1].message)] == [True, True]


def test_the_cars_own_rows_are_read_as_in_training(mirror):
    path, options = mirror / "field" / "used_cars_india.csv", Reading(types={"mileage": "number"})
    table = read_table(path, options)
    assert table.frame["mileage"].mean() == approx(19.42, abs=0.01)
    schema = table.schema.learn_labels(table.frame)
    assert_frame_equal(read_new_rows(path, schema, options).typed, table.frame)
    assert_frame_equal(conform(pd.read_csv(path), schema), table.frame)


def test_public_arff_and_short_dates(mirror):
    assert read_table(mirror / "field" / "cpu_act.arff", Reading()).frame.shape == (8192, 22)
    table = read_table(mirror / "field" / "coffee_reviews.csv", Reading())
    assert table.frame["review_date"][0] == pd.Timestamp("2017-11-01")
    assert [one.column for one in table.findings if one.question] == ["review_date"]
