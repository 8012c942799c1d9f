"""Amounts, settings and terms as a reader of the report expects to see them."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from foldwise.wording import MINUS, joined, number

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
ENCODED = {"mean_target": "its mean target", "text": "its words"}
SIZING = ("pace", "sized_for_rows", "calendar", "carry_over")  # set by the table, not searched


@dataclass(frozen=True)
class Units:
    """Writes amounts of the target with the same decimals, enough for an error of `scale`."""

    scale: float
    as_percent: bool = False

    def __call__(self, value: float | None, digits: int = 3) -> str:
        if self.as_percent and value is not None and math.isfinite(value):
            return f"{Units(100 * self.scale)(100 * value, digits)}%"
        decimals = max(digits - 1 - math.floor(math.log10(self.scale)), 0)
        if value is None or not abs(value) < 1e12 or decimals > 6:
            return number(value and round(value, decimals), digits)
        return f"{value:z,.{decimals}f}".replace("-", MINUS)


def percent(share: float) -> str:
    return f"{share:z.{1 if abs(share) < 0.095 else 0}%}".replace("-", MINUS)


def setting(value: Any, digits: int = 3) -> str:
    return number(value, digits).replace(",", "") if isinstance(value, float) else str(value)


def settings_text(params: dict[str, Any] | str) -> str:
    """A candidate's parameters, given as they are or as JSON."""
    given = json.loads(params) if isinstance(params, str) else params
    if isinstance(weights := given.get("weights"), dict):
        heaviest = sorted(weights, key=lambda model: -weights[model])
        return " + ".join(f"{weights[model]:.0%} {model}" for model in heaviest)
    chosen = {name: value for name, value in given.items() if name not in SIZING}
    return ", ".join(f"{name} = {setting(value)}" for name, value in chosen.items())


def in_words(term: str) -> str:
    """A linear model's term, with its powers raised and its encodings named."""
    term = re.sub(r"\^(\d+)(?= × |$)", lambda power: power[1].translate(RAISED), term)
    encoded = r"(^|× )(mean_target|text)\((.*?)\)(?=[⁰-⁹¹²³]*(?: × |$))"
    return re.sub(encoded, lambda one: f"{one[1]}{one[3]} ({ENCODED[one[2]]})", term)


def shortened(text: str, most: int) -> str:
    """On one line. The middle goes, since long names often differ only at their ends."""
    text = " ".join(text.split())
    tail = (most - 1) // 3
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[-tail:]}"


def with_winners_share(message: str, summary: dict[str, Any], column: str) -> str:
    """The audit's finding of a wild value, once there is a winner."""
    sets = {"cv": "cross-validated", "test": "test"}
    shares = summary.get("wild", {}).get(column, {})
    parts = [f"{percent(share)} of the {sets[rows]} error" for rows, share in shares.items()]
    share = f" With {summary['winner']}, it holds {joined(parts)}." if parts else ""
    return message.replace("squared error.", f"squared error.{share}", 1)
