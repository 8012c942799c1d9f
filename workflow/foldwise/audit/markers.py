"""Numbers that probably stand for a missing value, such as -999."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from foldwise.audit.sample import is_number
from foldwise.reading.findings import Finding
from foldwise.wording import counted

NINES = {float("9" * digits + tail) for digits in range(2, 11) for tail in ("", ".9", ".99")}
REPEATED_DIGITS = {float(digit * length) for digit in "78" for length in (3, 4, 5)}
HIGH_CODES = NINES | REPEATED_DIGITS | {997.0, 998.0, 9998.0, 32767.0, 65535.0, 2.0**31 - 1, 1e20}
LOW_CODES = {-code for code in HIGH_CODES | {1, 9, 9.9, 9.99, 100, 200, 1000, 2**15, 2**31}}
# Distances from the other values, as multiples of their range.
FAR_IF_REPEATED = 0.5
FAR_IF_ALONE = 3
GLANCE_ROWS = 5000


def find_markers(columns: Iterable[pd.Series]) -> Iterator[Finding]:
    for column in filter(is_number, columns):
        suspects, rest = _peel_codes(column.to_numpy())
        if not suspects or not len(rest):
            continue
        low, high = float(rest.min()), float(rest.max())
        found = {
            code: count
            for code, count in suspects.items()
            if low < high and _stands_apart(code, count, rest, low, high)
        }
        if found:
            codes, rows = [f"{code:.12g}" for code in sorted(found)], sum(found.values())
            message = (
                f"'{column.name}' is {' or '.join(codes)} in {counted(rows, 'training row')}, "
                f"and otherwise lies between {low:g} and {high:g}. It is used as a number."
            )
            missing = [int(code) if code.is_integer() else code for code in sorted(found)]
            advice = [("If it marks a missing value", {"data.missing": missing})]
            yield Finding("marker", str(column.name), rows, message, True, advice)


def _peel_codes(values: np.ndarray) -> tuple[dict[float, int], np.ndarray]:
    """The customary codes at either end of the values with their counts, and the other values."""
    counts = {}
    for extreme, codes in ((np.fmin, LOW_CODES), (np.fmax, HIGH_CODES)):
        while len(values) and (code := float(extreme.reduce(values))) in codes:
            if code == 99 and 98 in values[:GLANCE_ROWS]:  # merely the top of a scale
                break
            counts[code] = int(np.count_nonzero(values == code))
            values = values[values != code]
    return counts, values[np.isfinite(values)] if counts and values.dtype.kind == "f" else values


def _stands_apart(code: float, count: int, rest: np.ndarray, low: float, high: float) -> bool:
    distance = max(low - code, code - high) / (high - low)
    glance = rest[:: max(1, len(rest) // GLANCE_ROWS)]
    if code == -1:
        return low >= 0 and count > 1 and _is_spike(count / len(rest), glance)
    is_far = distance > (FAR_IF_ALONE if count == 1 else FAR_IF_REPEATED)
    if code < 0:
        return is_far or (low >= 0 and (count > 1 or code <= -99))
    return is_far and bool(np.mean(np.floor(glance) % 10 == 9) <= 0.5)  # not 199, 499, 999


def _is_spike(share: float, rest: np.ndarray) -> bool:
    """Whether -1 is more than the next step down of a scale such as -1, 0, 1, 2."""
    levels, counts = np.unique(rest, return_counts=True)
    if levels[0] >= 1:
        return len(levels) >= 4
    return len(levels) >= 10 and share > 2 * counts[:3].mean() / len(rest)
