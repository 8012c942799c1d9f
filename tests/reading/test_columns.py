"""How cells become numbers, dates and labels."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.config.source import Reading
from foldwise.errors import InputError
from foldwise.reading.table import type_frame


def typed(cells, name="x", **options):
    table = type_frame(pd.DataFrame({name: cells, "row": range(len(cells))}), Reading(**options))
    values = [None if pd.isna(value) else value for value in table.frame[name]]
    return values, table.findings


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (["1\xa0234,5", "1'000", "12,34,567"], [1234.5, 1000, 1234567]),
        (["$1,200.50", "-$3", "($4.00)", "$-5"], [1200.5, -3, -4, -5]),
        (["12,5 €", "−3 €"], [12.5, -3]),
        (["12.5%", "3 %"], [12.5, 3]),
        (["12 kg", "3.5kg", "4"], [12, 3.5, 4]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["1", "?", "NA", "-", "#N/A", "None"], [1, None, None, None, None, None]),
        (["1", "inf", "-1e39"], [1, None, None]),
        ([1.5, np.inf, 1e39], [1.5, None, None]),
        (["1", "2", "3", "about 4"], [1, 2, 3, None]),
        (["007", "120"], ["007", "120"]),
        (["01", "02", "05"], ["01", "02", "05"]),
        (["12345678901234567890123"] * 2, ["12345678901234567890123"] * 2),
        (["5 kg", "6 lb"], ["5 kg", "6 lb"]),
        (["1", "2", "3+", "3+"], ["1", "2", "3+", "3+"]),
        (["red", "Red ", "red", "NA"], ["red", "red", "red", "NA"]),
        (["NA", "None", "ZA", ""], ["NA", "None", "ZA", None]),
        (["$1.2 million", "$782,000", "$3m", "$1.1bn"], [1_200_000, 782_000, 3e6, 1.1e9]),
        (["950k", "1.2m", "80", "2B"], [950_000, 1_200_000, 80, 2e9]),
        (["Rs. 4.5 Lakh", "Rs. 1.25 Cr"], [450_000, 12_500_000]),
        (["1,2 Mio. €", "300 Tsd. €"], [1_200_000, 300_000]),
        (["12k km", "800 km"], [12_000, 800]),
        (["300 K", "295.5 K"], [300, 295.5]),
        (["12 m", "3m"], [12, 3]),
        (["5", "6.5", "<3", ">20", "< -1"], [5, 6.5, 1.5, 20, -1]),
        (["13:45", "01:00:30", "1:45 PM", "12:10 am"], [49_500, 3630, 49_500, 600]),
        (["58:30", "1:02:10", "4:05.5"], [3510, 3730, 245.5]),
        (["1 days 00:05:00", "1 day, 0:00:01", "1h 30m", "PT2M"], [86_700, 86_401, 5400, 120]),
        (["1 hr 30 mins", "45m", "9am"], [5400, 2700, 32_400]),
        (["1,200.50 CR", "3.25 CR"], [1200.5, 3.25]),
        (["90 min", "2 hours"], [5400, 7200]),
        (pd.to_timedelta([90, -1.5], unit="s"), [90, -1.5]),
        ([datetime.time(1, 2, 3), None], [3723, None]),
        (["yes", "True", "1", "no", "yes", "0", "no"], ["yes"] * 3 + ["no", "yes", "no", "no"]),
        (["é", "e\u0301"], ["é", "é"]),
        (["20240131", "20240201"] + [f"202403{day:02}" for day in range(1, 32)], None),
    ],
)
def test_a_change_or_a_close_call_has_a_finding(cells, values):
    read, findings = typed(cells)
    assert read == (values or list(pd.to_datetime(cells)))
    assert findings


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0.5", "0", "007.25", ".5", "1E3"], [0.5, 0, 7.25, 0.5, 1000]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        ([f"{hour:02}" for hour in range(24)], list(range(24))),
        (["<50K", ">50K"], ["<50K", ">50K"]),
        (["Market-12", "Room 2020", "firm 3"], ["Market-12", "Room 2020", "firm 3"]),
        (["PRO-12", "Pro-13"], ["PRO-12", "Pro-13"]),
        (["P1M", "P6M"], ["P1M", "P6M"]),
        (["12A", "12B", "14C"], ["12A", "12B", "14C"]),
        (["1.2.10", "1.10.3"], ["1.2.10", "1.10.3"]),
        (["10-12", "1st", "May", "12:30"], ["10-12", "1st", "May", "12:30"]),
        (
            ["2009-10", "2010-11", "2011-12", "2012-13"],
            ["2009-10", "2010-11", "2011-12", "2012-13"],
        ),
        ([True, None, False], ["True", None, "False"]),
        ([Decimal("1.50"), Decimal("2")], [1.5, 2]),
        (pd.Categorical([1, 2]), ["1", "2"]),
        (pd.array([1, None], "Int8"), [1, None]),
        ([datetime.date(2024, 1, 2)], [pd.Timestamp(2024, 1, 2)]),
    ],
)
def test_plain_columns_need_no_finding(cells, values):
    assert typed(cells) == (values, [])


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024-01-31T10:05:09.25", "2024-01-31 10:05:09.25"),
        ("2024-01-31T10:05:00+02:00", "2024-01-31 08:05"),
        ("2024-01-31 10:05:00 UTC", "2024-01-31 10:05"),
        ("20240131T100500", "2024-01-31 10:05"),
        ("2024/1/31", "2024-01-31"),
        ("31.01.2024 9:05", "2024-01-31 09:05"),
        ("31/01/2024 18.00.00", "2024-01-31 18:00"),
        ("1/31/24 12:05 AM", "2024-01-31 00:05"),
        ("1/31/2024 1:05:00 pm", "2024-01-31 13:05"),
        ("31-Jan-24", "2024-01-31"),
        ("31JAN2024", "2024-01-31"),
        ("Wednesday, January 31st, 2024", "2024-01-31"),
        ("Wed, 31 Jan 2024 10:05:00 -0500", "2024-01-31 15:05"),
        ("02 Mär 2021", "2021-03-02"),
        ("Dienstag, 2. März 2021 18:30", "2021-03-02 18:30"),
        ("1er août 2021", "2021-08-01"),
        ("mar, 5 de enero de 2021", "2021-01-05"),
        ("3-ott-21", "2021-10-03"),
        ("7 października 2021", "2021-10-07"),
        ("15 aout 2024", "2024-08-15"),
        ("jan/24", "2024-01-01"),
        ("4 mrt 2021", "2021-03-04"),
        ("2021-Q3", "2021-07-01"),
        ("17-Nov", "2017-11-01"),
        ("3-Nov", "2000-11-03"),
        ("Sept 2024", "2024-09-01"),
        ("Jan-24", "2024-01-01"),
        ("2024-09", "2024-09-01"),
    ],
)
def test_date_spellings(cell, moment):
    assert typed([cell, "NA"])[0] == [pd.Timestamp(moment), None]


@pytest.mark.parametrize(
    ("cells", "key"),
    [
        (["01/02/2024", "03/04/2024"], "day_first"),
        (["13/02/2024", "02/13/2024"], "day_first"),
        (["1,234", "5,678"], "decimal"),
    ],
)
def test_true_ambiguity_names_its_key(cells, key):
    with pytest.raises(InputError) as caught:
        typed(cells)
    assert caught.value.key == key


def test_other_columns_settle_what_one_cannot():
    cells = {"a": ["01/02/2024"], "b": ["13/02/2024"], "c": ["1.234"], "d": ["0,5"]}
    row = type_frame(pd.DataFrame(cells), Reading()).frame.iloc[0]
    assert (row.a, row.c) == (pd.Timestamp("2024-02-01"), 1234)


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["01/02/2024"], {"day_first": False}, [pd.Timestamp("2024-01-02")]),
        (["1,234"], {"decimal": ","}, [1.234]),
        (["1,234"], {"decimal": "."}, [1234]),
        (["-200.0", "5", "lost", "lost"], {"missing": [-200, "Lost"]}, [None, 5, None, None]),
        (["a", "?", "-200.0"], {"missing": ["?", -200]}, ["a", None, None]),
        (["a", "A"], {"case_sensitive": True}, ["a", "A"]),
        (["007"], {"types": {"x": "number"}}, [7]),
        ([7, 8], {"types": {"X": "text"}}, ["7", "8"]),
        ([45322.5], {"types": {"x": "date"}}, [pd.Timestamp("2024-01-31 12:00")]),
    ],
)
def test_keys_settle_columns(cells, options, values):
    assert typed(cells, **options)[0] == values


@pytest.mark.parametrize(
    "cells",
    [
        ["24-01-31", "24-02-01"],
        ["0.5", "40%"],
        ["1", "2", "3", "x"],
        ["1.2 m", "782000"],
        ["2 miljoen", "5000"],
        ["1.2M", "3M"],
        ["45 L", "1.2 Cr"],
        ["3 bil", "1.2 billion"],
        ["400m", "5k"],
        ["4", "<3"],
        ["17-Nov"],
        ["25:30"],
    ],
)
def test_a_doubtful_reading_is_put_to_the_user(cells):
    assert any(finding.question for finding in typed(cells)[1])


def test_a_padded_month_is_a_number():
    assert typed(["01", "03"], name="SaleMonth")[0] == [1, 3]


@given(st.lists(st.floats(-1e38, 1e38), min_size=1, max_size=30), st.sampled_from(".,"))
def test_floats_come_back_exactly(values, mark):
    cells = [repr(value).replace(".", mark) for value in values]
    assert [float(value) for value in typed(cells, decimal=mark)[0]] == values


@given(st.lists(st.dates(datetime.date(1900, 1, 1)), min_size=1, max_size=20), st.booleans())
def test_day_and_month_never_swap(days, day_first):
    days = [*days, datetime.date(2024, 1, 31)]
    cells = [day.strftime("%d/%m/%Y" if day_first else "%m/%d/%Y") for day in days]
    assert [moment.date() for moment in typed(cells)[0]] == days
