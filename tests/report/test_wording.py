import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.report.limits import around_bulk, padded, round_ticks, up_to
from foldwise.report.wording import Units, settings_text, shortened
from foldwise.wording import joined, number

amounts = st.floats(-1e100, 1e100).filter(lambda value: not 0 < abs(value) < 1e-100)


def read(text):
    return float(text.replace("−", "-").replace(",", ""))


@given(amounts)
def test_a_number_reads_back_to_three_digits(value):
    assert read(number(value)) == pytest.approx(value, rel=0.0051, abs=0)


@given(st.floats(1e-12, 1e15), st.floats(-10, 10))
def test_an_amount_is_as_precise_as_the_error_needs(scale, multiple):
    value = scale * multiple
    assert abs(read(Units(scale)(value)) - value) <= 0.011 * max(scale, abs(value))


@pytest.mark.parametrize(
    ("scale", "value", "text"),
    [
        (0.63, 2.7e-16, "0.000"),
        (0.63, -1e-9, "0.000"),
        (24000, 182208.4, "182,208"),
        (2.0, 1e9 + 0.25, "1,000,000,000.25"),
        (2.0, math.nan, "–"),
        (2.0, None, "–"),
        (2.0, math.inf, "∞"),
    ],
)
def test_amounts(scale, value, text):
    assert Units(scale)(value) == text


def test_lists_and_settings():
    assert [joined("abcd"[:count], 3) for count in range(5)] == [
        "",
        "a",
        "a and b",
        "a, b and c",
        "a, b and 2 more",
    ]
    assert settings_text('{"alpha": 1.67903, "degree": 2}') == "alpha = 1.68, degree = 2"
    assert settings_text({"weights": {"ols": 0.25, "tree": 0.75}}) == "75% tree + 25% ols"
    assert settings_text({"weights": "distance"}) == "weights = distance"


@given(st.text(), st.integers(4, 40))
def test_a_shortened_name_fits_on_one_line(text, most):
    assert len(shortened(text, most)) <= most
    assert "\n" not in shortened(text, most)


@given(st.lists(amounts | st.sampled_from([math.nan, math.inf])))
def test_limits_are_never_empty_and_hold_round_ticks(values):
    values = np.array(values, float)
    for low, high in (padded(values), up_to(10, values), around_bulk(values)):
        assert -math.inf < low < high < math.inf
        assert 2 <= len(round_ticks(low, high)) <= 7
    low, high = padded(values)
    assert all(low <= value <= high for value in values[np.isfinite(values)])


def test_an_outlier_does_not_set_the_limits():
    assert around_bulk([*range(200), 1e6])[1] < 250
    assert up_to(10, [1, 2, 3, 300])[1] < 5
