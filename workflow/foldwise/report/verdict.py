"""Sentences on the answer that the terminal and the page share. They need only the summary."""

from collections.abc import Callable
from functools import partial
from typing import Any

from foldwise.config.metrics import METRICS
from foldwise.evaluation.estimate import Estimate
from foldwise.wording import counted, joined, number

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


def measure_of(summary: dict[str, Any]) -> str:
    return "weighted " * bool(summary["design"].get("weight")) + METRICS[summary["metric"]].label


def score_text(summary: dict[str, Any], score: float) -> str:
    as_share = METRICS[summary["metric"]].unit == "share"
    return f"{score:.1%}" if as_share else number(score, 4, padded=True)


def estimate_in(scores: dict[str, Any], rows: str = "expected") -> Estimate:
    """From a summary, or from one of its models."""
    score = scores[f"{rows}_score"]
    return Estimate(score, *(scores[f"{rows}_score_interval"] or (score, score)))


def expectation(summary: dict[str, Any], expected: Estimate) -> str:
    value, low, high = (score_text(summary, one) for one in expected)
    article = "an" if (measure := measure_of(summary)) in ("RMSE", "MAE") else "a"
    where = f"in {summary['design']['target']} on {new_rows(summary)}"
    return f"Expect {article} {measure} of {value} ({low} to {high}) {where}."


def chosen_instead(summary: dict[str, Any], shown: Callable[[float], str] | None = None) -> str:
    """Empty unless the config has another model predict than the winner."""
    if (name := summary["final"].get("model", summary["winner"])) == summary["winner"]:
        return ""
    if name in summary["failed"]:
        return f"final.model is {name}, which failed, so nothing is predicted or exported."
    expected = (shown or partial(score_text, summary))(summary["models"][name]["expected_score"])
    return (
        f"As final.model asks, {name} predicts and is exported; its expected "
        f"{measure_of(summary)} is {expected}."
    )


def surprise(summary: dict[str, Any], expected: Estimate, found: Estimate) -> int:
    """1 if a score is clearly above the expected one, -1 if it is far below, and else 0."""
    unit = summary["design"]["target_sd"] if METRICS[summary["metric"]].unit == "target" else 1
    if max(found.value, expected.value) <= ROUNDING * unit:
        return 0
    if found.value > max(expected.high, CLEARLY_ABOVE * expected.value):
        return int(found.low > expected.value)
    return -int(found.value < CLEARLY_BELOW * expected.value and found.high < expected.low)


def contradiction(summary: dict[str, Any], shown: Callable[[float], str] | None = None) -> str:
    """Empty unless the test score and the expected one each lie outside the other's interval."""
    if summary["test_score"] is None:
        return ""
    expected, test = estimate_in(summary), estimate_in(summary, "test")
    if not (way := surprise(summary, expected, test)):
        return ""
    shown, label = shown or partial(score_text, summary), METRICS[summary["metric"]].label
    return (
        f"The test rows contradict this: their {label} is {shown(test.value)}, against the "
        f"{shown(expected.value)} that was expected. "
        f"{'Plan for the larger figure' if way > 0 else 'They may lack the hardest cases'}."
    )
