"""Sentences on the answer that the terminal and the page share. They need only the summary."""

from collections.abc import Callable
from typing import Any

from foldwise.config.metrics import METRICS
from foldwise.report.wording import counted, joined

CLEARLY_ABOVE, CLEARLY_BELOW = 1.2, 0.5  # the test score over the expected one
ROUNDING = 1e-9


def floor_named(summary: dict[str, Any]) -> str:
    """What the best floor predicts."""
    family = summary["models"][summary["floor"]]["family"]
    repeated = {"last": "the last known value", "season": "the value a season before"}
    return repeated.get(family, f"the {METRICS[summary['metric']].constant}")


def new_rows(summary: dict[str, Any]) -> str:
    """Those that the scores are for."""
    design = summary["design"]
    if design["time"]:
        if not (forecast := summary["final"]["forecast"]):
            return "later rows"
        reach = summary["prediction_interval"]["band"]["growth"]["reach"]
        return f"the next {counted(reach, forecast['unit']).removeprefix('1 ')}"
    if design.get("near"):
        return f"rows from a new place (by {joined(design['near'])})"
    return f"rows from a new {design['group']}" if design["group"] else "new rows"


def contradiction(summary: dict[str, Any], shown: Callable[[float], str]) -> str:
    """Empty unless the test score and the expected one each lie outside the other's interval."""
    test, expected, design = summary["test_score"], summary["expected_score"], summary["design"]
    if (
        test is None
        or max(summary["test_rmse"], summary["expected_rmse"]) <= ROUNDING * design["target_sd"]
    ):
        return ""
    low, high = summary["expected_score_interval"]
    test_low, test_high = summary["test_score_interval"] or (test, test)
    label = METRICS[summary["metric"]].label
    both = f"their {label} is {shown(test)}, against the {shown(expected)} that was expected"
    if test > max(high, CLEARLY_ABOVE * expected) and test_low > expected:
        return f"The test rows contradict this: {both}. Plan for the larger figure."
    if test < CLEARLY_BELOW * expected and test_high < low:
        return f"The test rows contradict this: {both}. They may lack the hardest cases."
    return ""
