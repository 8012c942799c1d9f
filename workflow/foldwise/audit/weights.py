"""Features that may say how much a row counts: a survey's weight, or an exposure."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.audit.sample import MOST_ROWS, is_number, is_whole
from foldwise.reading.findings import Finding
from foldwise.wording import words

WEIGHT = r"(weights?|wghts?|wgts?|wts?)"
OF_A_SAMPLE = re.compile(
    r".*?\b(p|per|pers|person|individual|respondent|hh|hhld|household|family|sample|sampling|samp"
    rf"|survey|svy|design|final|fnl|pop|population|case|analysis|raked?|post|strat) ?{WEIGHT}"
)
ANY_WEIGHT = re.compile(rf"\w*{WEIGHT}|wt\w+( yr)?|\w*wgtp")
EXPOSURE = re.compile(
    r".*\b(exposures?|expo|(person|patient|policy|vehicle|car|p) ?(years?|yrs?|time)|at risk)\b.*"
)
UNRELATED = 0.3  # a correlation of ranks
RATE = (
    "With it as the weight, the target must be a rate, such as claims divided by '{0}', and not "
    "a count."
)


def find_weights(features: pd.DataFrame, target: pd.Series) -> Iterator[Finding]:
    for label, column in features.items():
        name = str(label)
        if not is_number(column) or not 0 <= column.min() < column.max():
            continue
        if _is_exposure(name) and _counts_events(target):
            kind, condition = "an exposure", "If rows were observed for so long"
        elif _is_survey_weight(name, features, target):
            kind, condition = "a survey weight", "If it says how many a row stands for"
        else:
            continue
        message = f"'{name}' looks like {kind}, and is used as a feature."
        message += f" {RATE.format(name)}" * _is_exposure(name)
        yield Finding("weight", name, len(column), message, True, [(condition, {"weight": name})])


def find_count_under_exposure(weight: str, target: pd.Series) -> Iterator[Finding]:
    if _is_exposure(weight) and _counts_events(target) and is_whole(target.to_numpy(float)):
        message = (
            f"The weight '{weight}' looks like an exposure, and '{target.name}' holds only whole "
            f"numbers. {RATE.format(weight)}"
        )
        yield Finding("weight", weight, len(target), message, question=True)


def _is_exposure(name: str) -> bool:
    return bool(EXPOSURE.fullmatch(" ".join(words(name))))


def _counts_events(target: pd.Series) -> bool:
    """A count, or a rate or an amount that is often zero."""
    return target.min() >= 0 and (is_whole(target.to_numpy(float)) or target.eq(0).mean() > 0.1)


def _is_survey_weight(name: str, features: pd.DataFrame, target: pd.Series) -> bool:
    """A body's or a car's weight varies little, or goes with the other measurements."""
    spelled, column = " ".join(words(name)), features[name]
    if not (qualified := OF_A_SAMPLE.fullmatch(spelled)) and not ANY_WEIGHT.fullmatch(spelled):
        return False
    spread, scaled = column.std() / column.mean(), abs(column.mean() - 1) < 0.05
    if not scaled and spread < (0.3 if qualified else 0.5):
        return False
    rows = slice(None, None, -(-len(target) // MOST_ROWS))
    numbers = [one for label, one in features.items() if is_number(one) and label != name]
    others = [target] if qualified else [target, *numbers[:50]]
    ranks = column.iloc[rows].rank()
    links = [abs(ranks.corr(other.iloc[rows].rank())) for other in others]
    return bool(np.nanmax([0, *links]) < UNRELATED + 2 / np.sqrt(len(ranks)))
