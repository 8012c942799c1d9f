import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.config.expression import Expression
from foldwise.errors import InputError

NAN = np.nan
FRAME = pd.DataFrame(
    {
        "a": [1, 4, 9],
        "gappy": [1.0, NAN, 0.0],
        "odd name (%)": [2.0, 3.0, 4.0],
        "µg": [1.0, 2.0, 3.0],
        "day": pd.array(["Sat", "Sun", None], dtype="str"),
        "flag": pd.array(["True", "False", "True"], dtype="str"),
        "when": pd.to_datetime(["2020-01-01", "2020-01-03", "2021-01-01"]),
    }
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sqrt(a) * 2 - 1", [1, 3, 5]),
        ("-a ** 2 % 7", [6, 5, 3]),
        ("`odd name (%)` + µg", [3, 5, 7]),
        ("A / gappy", [1, NAN, NAN]),
        ("1 < a <= 4", [0, 1, 0]),
        ("gappy > 0", [1, NAN, 0]),
        ("gappy > 0 or a == 4", [1, 1, 0]),
        ("gappy > 0 and a == 1", [1, 0, 0]),
        ("not gappy", [0, NAN, 1]),
        ("day == 'sat'", [1, 0, NAN]),
        ('day != "a`b`"', [1, 1, NAN]),
        ("flag and a > 1", [0, 0, 1]),
        ("flag == False", [0, 1, 0]),
        ('when > "2020-01-02"', [0, 1, 1]),
        ("when - when", [0, 0, 0]),
        ("log(gappy)", [0, NAN, NAN]),
        ("9 ** 9 ** 9 ** 9", [NAN] * 3),
    ],
)
def test_values(text, expected):
    np.testing.assert_array_equal(Expression(text).evaluate(FRAME), expected)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd()",
        "a.mean()",
        "a[0]",
        "(lambda: 1)()",
        "[x for x in a]",
        "max(a)",
        "a ^ 2",
        "a = 1",
        "day * 9",
        "aa + 1",
        "when > 'soon'",
        "a + " * 600 + "a",
        "(" * 300 + "a" + ")" * 300,
    ],
)
def test_nothing_else_runs(text):
    with pytest.raises(InputError):
        Expression(text).evaluate(FRAME)


FORMULAS = st.recursive(
    st.sampled_from(["a", "gappy", "2", "0"]),
    lambda inner: st.tuples(inner, st.sampled_from(["+", "/", "**", "<", "and", "or"]), inner).map(
        lambda parts: f"({' '.join(parts)})"
    ),
)


@given(FORMULAS)
def test_a_row_does_not_depend_on_the_others(text):
    one_by_one = [Expression(text).evaluate(FRAME.iloc[[row]]).item() for row in range(3)]
    np.testing.assert_array_equal(Expression(text).evaluate(FRAME), one_by_one)
