"""Row-by-row expressions for `where`, `derive` and `generate`. Nothing else in them runs."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from foldwise.config.matching import find_column, loosely
from foldwise.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MAX_LENGTH = 2000
LARGEST = 3.4e38  # trees work in float32
FUNCTIONS = ("log", "sqrt", "exp", "abs", "sin", "cos")
ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_QUOTED = re.compile(r"""`([^`]*)`|"[^"]*"|'[^']*'""")


class Expression:
    """Parsed on construction. A gap in an operand gives a gap; true and false are 1 and 0."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.columns: list[str] = []
        self._backticked: dict[str, str] = {}
        if len(text) > MAX_LENGTH:
            raise InputError(f"an expression may have at most {MAX_LENGTH} characters.")
        self._source = _QUOTED.sub(self._hide_backticks, text).replace("\n", " ").strip()
        try:
            self._tree = ast.parse(self._source, mode="eval").body
            self._inspect(self._tree)
        except (SyntaxError, RecursionError, OverflowError):
            raise InputError(
                f"cannot read the expression '{text}'. Compare with ==, and put backticks "
                "around a column name that has spaces or symbols."
            ) from None

    def _hide_backticks(self, quoted: re.Match[str]) -> str:
        if quoted[1] is None:
            return quoted[0]
        placeholder = f"__column{len(self._backticked)}"
        self._backticked[placeholder] = quoted[1].strip()
        return f" {placeholder} "

    def _inspect(self, node: ast.expr) -> None:
        """Refuse what is not part of the language, and collect the column names."""
        operands: list[ast.expr] = []
        match node:
            case ast.Name():
                # Python normalises identifiers, which would turn the column µg into μg.
                typed = ast.get_source_segment(self._source, node) or node.id
                node.id = self._backticked.get(typed, typed)
                self.columns.append(node.id)
            case ast.Constant(value=int() | float() as number):
                node.value = float(number)
            case ast.Constant(value=str()):
                pass
            case ast.BinOp(left, op, right) if type(op) in ARITHMETIC:
                operands = [left, right]
            case ast.UnaryOp(ast.USub() | ast.UAdd() | ast.Not(), operand):
                operands = [operand]
            case ast.BoolOp(_, values):
                operands = values
            case ast.Compare(left, ops, rights) if all(type(op) in COMPARISONS for op in ops):
                operands = [left, *rights]
            case ast.Call(ast.Name(name), [argument], []) if name in FUNCTIONS:
                operands = [argument]
            case _:
                raise InputError(
                    f"'{self.text}' uses something that an expression cannot. It may have + - * / "
                    f"** % //, comparisons, and, or, not, and {', '.join(FUNCTIONS)}."
                )
        for operand in operands:
            self._inspect(operand)

    def evaluate(
        self, frame: pd.DataFrame | Mapping[str, pd.Series], index: pd.Index | None = None
    ) -> pd.Series:
        """One value per row. Division by zero and the like give a gap."""
        import numpy as np
        import pandas as pd

        rows = frame.index if isinstance(frame, pd.DataFrame) else index

        def value(node: ast.expr) -> pd.Series:
            match node:
                case ast.Name(name):
                    column = frame[find_column(name, frame.keys())]
                    return column.astype(float) if column.dtype.kind in "iub" else column
                case ast.Constant(constant):
                    return pd.Series(constant, index=rows)
                case ast.BinOp(left, op, right):
                    return _calculate(ARITHMETIC[type(op)], value(left), value(right))
                case ast.UnaryOp(ast.Not(), operand):
                    return 1 - _truth(value(operand))
                case ast.UnaryOp(sign, operand):
                    return _number(value(operand)) * (-1 if isinstance(sign, ast.USub) else 1)
                case ast.BoolOp(op, values):
                    return _combine([_truth(value(v)) for v in values], isinstance(op, ast.Or))
                case ast.Compare(left, ops, rights):
                    pairs = pairwise(map(value, [left, *rights]))
                    tests = [_compare(op, *pair) for op, pair in zip(ops, pairs, strict=True)]
                    return _combine(tests, decisive=False)
                case ast.Call(ast.Name(name), [argument]):
                    return getattr(np, name)(_number(value(argument)))
            raise AssertionError(node)

        with np.errstate(all="ignore"):
            result = value(self._tree)
        return finite(result) if result.dtype.kind == "f" else result


def finite(numbers: pd.Series) -> pd.Series:
    """With a gap for what float32, and so a tree, cannot hold."""
    return numbers.where(numbers.abs() <= LARGEST)


def _number(operand: pd.Series) -> pd.Series:
    if operand.dtype.kind != "f":
        what = f"'{operand.name}'" if operand.name else "a quoted value"
        raise InputError(f"{what} is not a number, so it cannot be calculated with.")
    return operand


def _calculate(apply: Callable[[Any, Any], Any], left: pd.Series, right: pd.Series) -> pd.Series:
    if apply is operator.sub and left.dtype.kind == right.dtype.kind == "M":
        return (left - right).dt.total_seconds() / 86_400
    return apply(_number(left), _number(right))


def _truth(operand: pd.Series) -> pd.Series:
    if operand.dtype.kind == "O":
        truth = operand.str.casefold().map({"true": 1.0, "false": 0.0}).astype(float)
        if truth.count() == operand.count():
            return truth
    return (_number(operand) != 0).astype(float).where(operand.notna())


def _combine(truths: list[pd.Series], decisive: bool) -> pd.Series:
    """`or` when one true operand decides, `and` when one false one does, even beside a gap."""
    decided = reduce(operator.or_, [truth == decisive for truth in truths])
    unknown = reduce(operator.or_, [truth.isna() for truth in truths])
    return (decided == decisive).astype(float).mask(unknown & ~decided)


def _compare(op: ast.cmpop, left: pd.Series, right: pd.Series) -> pd.Series:
    left, right = _comparable(left, right), _comparable(right, left)
    return COMPARISONS[type(op)](left, right).astype(float).where(left.notna() & right.notna())


def _comparable(operand: pd.Series, other: pd.Series) -> pd.Series:
    import pandas as pd

    match operand.dtype.kind + other.dtype.kind:
        case "ff" | "MM" | "MO" | "fO":
            return operand
        case "OO":
            return operand.map({text: loosely(text) for text in operand.dropna().unique()})
        case "OM":
            dates = pd.to_datetime(operand, format="ISO8601", errors="coerce")
            if dates.count() == operand.count():
                return dates
        case "Of" if operand.str.casefold().dropna().isin(["true", "false"]).all():
            return _truth(operand)
    raise InputError(
        f"cannot compare '{operand.name or other.name}' with a value of another kind. "
        'Write numbers bare, text in quotes and dates as "2020-12-31".'
    )
