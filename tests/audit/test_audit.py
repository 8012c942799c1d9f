import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.audit.checks import audit

pytestmark = pytest.mark.filterwarnings("error")

ROWS = 600
ROW = np.arange(ROWS)
_rng = np.random.default_rng(0)
A, B, C, D, NOISE = _rng.normal(size=(5, ROWS))
PRICE, AREA = _rng.lognormal(4, 0.6, size=(2, ROWS))
COUNTS = _rng.poisson(20, size=(12, ROWS))
KINDS = _rng.integers(0, 12, ROWS)
SUBJECT = ROW // 10
INCHES = 68 + 2 * A


def labels(codes):
    return pd.Series(codes).map("k{}".format)


def with_gaps(values, every, filler=np.nan):
    return np.where(ROW % every == 0, filler, values)


def findings(kind, columns, target=NOISE, others=None, settled=False, name="y"):
    features = pd.DataFrame(columns)
    others = pd.DataFrame(others, index=features.index)
    target = pd.Series(target, name=name)
    found = audit(features, target, others=others, grouped=settled, timed=settled)
    return [finding for finding in found if finding.kind == kind]


def named(*args, **options):
    return [finding.column for finding in findings(*args, **options)]


def test_gaps_and_constants():
    columns = {"a": with_gaps(A, 6), "b": with_gaps(1, 2), "c": "x", "d": np.nan, "e": 3}
    columns["f"] = labels(KINDS).where(ROW > 4)
    gaps = findings("missing", columns)
    assert [(gap.column, gap.rows) for gap in gaps] == [
        ("a", 100),
        ("b", 300),
        ("d", 600),
        ("f", 5),
    ]
    assert "median" in gaps[0].message
    assert "category of its own" in gaps[-1].message
    assert named("constant", columns) == ["c", "d", "e"]


@pytest.mark.parametrize(
    ("columns", "words"),
    [
        ({"inches": INCHES, "cm": INCHES * 2.54}, "2.54 × 'inches' exactly"),
        ({"inches": INCHES.round(), "cm": (INCHES * 2.54).round()}, "'inches'"),
        ({"c": with_gaps(A, 7), "f": with_gaps(1.8 * A + 32, 11)}, "1.8 × 'c' + 32 exactly"),
        ({"a": A, "b": B, "c": C, "net": A - B}, "'a' - 'b' exactly"),
        ({"a": with_gaps(A, 9), "b": B, "c": C, "sum": A + B + C}, "'a' + 'b' + 'c' exactly"),
        ({"a": A, "b": B, "c": with_gaps(0, 50, 3), "sum": A + B + with_gaps(0, 50, 3)}, "'c' ex"),
        ({f"is_{kind}": (kind == KINDS).astype(int) for kind in range(12)}, "3 more"),
        ({"code": labels(KINDS), "title": labels(99 - KINDS)}, "other labels"),
        ({"title": labels(KINDS), "code": KINDS}, "other labels"),
    ],
)
def test_redundant_columns(columns, words):
    (finding,) = findings("redundant", {"d": D} | columns)
    assert finding.column == list(columns)[-1]
    assert words in finding.message
    assert not finding.question


@pytest.mark.parametrize(
    "columns",
    [
        {"a": A, "b": A + 0.05 * B},
        {"a": PRICE, "b": PRICE**2},
        {"a": with_gaps(A, ROWS, 1e9), "b": with_gaps(B, ROWS, 1e9)},
        {"town": labels(KINDS), "region": labels(KINDS // 3)},
    ],
)
def test_related_columns_are_not_redundant(columns):
    assert named("redundant", columns) == []


def test_relations_are_found_in_a_wide_table():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(ROWS, 500))).add_prefix("v")
    table["v490"] = 3 * table["v2"]
    assert named("redundant", table) == ["v490"]
    assert named("leak", table, table["v7"] + table["v250"] - table["v499"]) == ["v7, v250, v499"]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (with_gaps(PRICE * 20, 9, -200), "[-200]"),
        (with_gaps(A, ROWS, -999), "[-999]"),
        (with_gaps(with_gaps(A, 9, -99), 7, 9999), "[-99, 9999]"),
        (with_gaps(with_gaps(KINDS, 20, 99), 7), "[99]"),
        (with_gaps(KINDS, 3, -1), "[-1]"),
    ],
)
def test_markers_in_a_feature_and_in_the_target(values, codes):
    found = findings("marker", {"a": values}, np.nan_to_num(values, nan=5))
    assert [finding.column for finding in found] == ["y", "a"]
    assert all(str(it.advice[0][1]["data.missing"]) == codes and it.question for it in found)


@pytest.mark.parametrize(
    "values", [ROW % 100, KINDS - 1, KINDS % 2 * 2 - 1, ROW - 200, np.resize([99, 199, 999], ROWS)]
)
def test_ordinary_extremes_are_no_markers(values):
    assert named("marker", {"a": values}) == []


@pytest.mark.parametrize(
    ("columns", "target", "words"),
    [
        ({"a": PRICE, "b": AREA}, PRICE + AREA, "'a' + 'b' exactly"),
        ({"a": with_gaps(PRICE, 8), "b": AREA}, PRICE + AREA, "'a' + 'b' exactly"),
        ({"a": PRICE, "b": AREA}, with_gaps(PRICE + AREA, 50, 80), "'a' + 'b' in nearly all"),
        ({"a": PRICE, "b": AREA}, PRICE + AREA + NOISE, "'a' + 'b' almost"),
        ({"a": A * 100, "b": B * 10}, (30 * A + 7 * B).round(), "0.3 × 'a'"),
        ({"start": 100 * A, "end": 100 * A + B}, B, "'end' - 'start'"),
        ({f"q{i}": item for i, item in enumerate(COUNTS)}, COUNTS.sum(axis=0), "'q11' exactly"),
        ({"a": PRICE, "b": KINDS}, (PRICE * KINDS).round(2), "'a' × 'b'"),
        ({"rate": (PRICE / AREA).round(3), "area": AREA}, PRICE, "'rate' × 'area'"),
        ({"a": PRICE, "b": AREA}, PRICE / AREA**2, "'a' / 'b'^2"),
        ({"a": np.log(PRICE)}, PRICE, "follows"),
        ({"a": with_gaps(-np.tanh(A), 3)}, A, "follows"),
        ({"band": labels(np.digitize(A, [-1, 0, 1]))}, A, "own range"),
        ({"high": (A > 1).astype(int)}, A, "own range"),
        ({"good": labels(KINDS > 8)}, KINDS, "own range"),
        ({"tariff": labels(KINDS)}, KINDS // 2, "all but fixes"),
        ({"motor_y": A + 0.3 * B}, A, "named like"),
    ],
)
def test_leaks(columns, target, words):
    (finding,) = findings("leak", {"c": C, "d": D} | columns, target)
    assert finding.column == ", ".join(columns)
    assert words in finding.message
    assert ", ".join(finding.advice[0][1]["features.drop"]) == finding.column
    assert finding.question


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"x": A}, 2 * A),
        ({"a": A, "b": B}, A + 0.15 * NOISE),
        ({"a": A, "b": B}, 3 * A + 2 * B + 0.1 * NOISE),
        ({"a": A, "b": B}, np.sin(3 * A) + B**2),
        ({"y_lag1": A + 0.05 * NOISE, "b": B}, A),
        ({"species": labels(KINDS % 2), "b": B}, 20 * (KINDS % 2) + NOISE),
        ({"a": with_gaps(A, ROWS, 1e9), "b": B}, with_gaps(NOISE, ROWS, 1e9)),
        ({"a": A, "b": B}, with_gaps(0, 40, PRICE)),
    ],
)
def test_honest_predictors_are_no_leaks(columns, target):
    assert named("leak", columns, target) == []


@given(st.integers(3, 60), st.integers(1, 150), st.integers(0, 1000))
def test_noise_raises_no_question(rows, width, seed):
    values = np.random.default_rng(seed).normal(size=(rows, width + 1)).round(seed % 3 + 1)
    features = pd.DataFrame(values[:, 1:]).add_prefix("v")
    found = audit(
        features, pd.Series(values[:, 0]), others=features[[]], grouped=False, timed=False
    )
    assert not any(finding.question for finding in found)
    assert [it.column for it in found if it.kind == "redundant"] == [""] * (width > rows)


@given(st.integers(-100, 100), st.integers(-100, 100))
def test_units_do_not_hide_a_leak(first, second):
    columns = {"a": A * 10.0**first, "b": B * 10.0**second, "c": C}
    assert named("leak", columns, A + B) == ["a, b"]


@pytest.mark.parametrize(
    "columns",
    [
        {"subject#": SUBJECT},
        {"customerID": labels(ROW % 150)},
        {"well_id": KINDS},
        {"who": SUBJECT, "age": KINDS[SUBJECT]},
        {"country": labels(SUBJECT), "wave": ROW % 10},
        {"who": labels(ROW % 60), "age": KINDS[ROW % 60], "sex": COUNTS[0, ROW % 60] % 2},
    ],
)
def test_subjects(columns):
    subject = next(iter(columns))
    target = A[pd.factorize(pd.Series(columns[subject]))[0]]
    (finding,) = findings("group", columns | {"b": B}, target)
    assert finding.column == subject
    assert "100% of" in finding.message or "over 99% of" in finding.message
    assert named("group", {"b": B}, others=columns) == [subject]
    assert named("group", columns, settled=True) == []


@pytest.mark.parametrize(
    "columns",
    [
        {"id": ROW},
        {"Student": labels(KINDS % 2)},
        {"category_id": KINDS},
        {"patient_age": COUNTS[0]},
        {"neighbourhood": labels(SUBJECT), "borough": labels(SUBJECT // 10)},
        {"variety": labels(np.sort(KINDS))},
        {"mage": SUBJECT, "mature": labels(SUBJECT > 35)},
        {"school": KINDS},
        {"dose": SUBJECT, "replicate": ROW % 10},
    ],
)
def test_ordinary_categories_are_no_subjects(columns):
    assert named("group", columns | {"b": B}) == []


@pytest.mark.parametrize(
    ("name", "values", "is_time"),
    [
        ("when", pd.Timestamp("2020-01-01") + pd.to_timedelta(KINDS, "D"), True),
        ("timestamp", 1_600_000_000 + KINDS, True),
        ("year", 2000 + KINDS, True),
        ("week", SUBJECT, True),
        ("quarter", [f"{2000 + kind}-Q1" for kind in KINDS], True),
        ("YearBuilt", 1950 + KINDS, False),
        ("birth_date", pd.date_range("1970-01-01", periods=ROWS), False),
        ("years_of_service", KINDS, False),
        ("cooking_time", PRICE, False),
        ("day", labels(KINDS), False),
    ],
)
def test_times(name, values, is_time):
    assert named("time", {name: values}) == [name] * is_time
    assert named("time", {"a": A}, others={name: values}) == [name] * is_time
    assert named("time", {name: values}, settled=True) == []


def test_a_category_with_ten_thousand_values():
    rng = np.random.default_rng(2)
    features = pd.DataFrame(
        {"tag": labels(rng.permutation(40_000) % 10_000), "a": rng.random(40_000)}
    )
    target = pd.Series(rng.random(40_000))
    assert audit(features, target, others=features[[]], grouped=False, timed=False) == []


CELLS = {
    "float64": st.floats() | st.sampled_from([-999, -1, 0, 99, np.nan]),
    "int64": st.integers(-(2**63), 2**63 - 1) | st.integers(-1, 3),
    "str": st.none() | st.sampled_from(["a", "b", "2020", "2021"]),
    "datetime64[us]": st.none() | st.datetimes(),
}


@given(st.data(), st.integers(1, 40))
def test_any_table_is_survived_and_left_unchanged(data, rows):
    def column(cells, dtype):
        values = data.draw(st.lists(cells, min_size=rows, max_size=rows))
        return pd.Series(values, index=range(5, 5 + 2 * rows, 2), dtype=dtype)

    target = column(st.floats(allow_nan=False, allow_infinity=False), "float64")
    features = pd.DataFrame(index=target.index)
    for name in data.draw(
        st.lists(st.sampled_from(["a", "b", "year", "date", "user"]), unique=True)
    ):
        dtype = data.draw(st.sampled_from(list(CELLS)))
        features[name] = column(CELLS[dtype], dtype)
    before = features.copy()
    found = audit(features, target, others=features[[]], grouped=False, timed=False)
    assert features.equals(before)
    assert all(0 < finding.rows <= rows for finding in found)
