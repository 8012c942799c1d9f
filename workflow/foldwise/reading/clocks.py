"""Times of day and lengths of time, in seconds."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.reading.cells import among, as_str, matches

SHORT = r"^-?\d+:\d\d$"  # hours and minutes, or minutes and seconds
_CLOCK = (
    r"^(?P<sign>-)?(?:(?P<hours>\d{1,6}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-6]\d(?:\.\d+)?))?"
    r"|(?P<lap>\d{1,6}):(?P<rest>[0-5]\d\.\d+)) ?(?:(?P<half>[ap])\.?m\.?)?$"
)
_SPAN = (
    r"^-?\d{1,5} days?,? \+?\d\d?:\d\d:\d\d(\.\d+)?$|^P(\d+[WD]|(\d+D)?T[\d.HMS]+)$"
    r"|^(\d{1,6} ?[a-z]{1,7} ?){2,4}$"
)


def seconds_of(words: pa.Array) -> np.ndarray:
    """13:45, 1:45 pm and 25:30.5, and what pandas takes for a duration, such as 1h 30m."""
    clocks = pc.replace_substring_regex(
        pc.utf8_lower(words), r"^(\d\d?)( ?[ap]\.?m\.?)$", r"\1:00\2"
    )
    parts = pc.extract_regex(pc.replace_substring(clocks, ",", "."), _CLOCK)
    sign, *numbers, half = parts.flatten()
    hours, minutes, seconds, lap, rest = (
        pc.utf8_lpad(one, 1, "0").cast(pa.float64()).to_numpy(zero_copy_only=False)
        for one in numbers
    )
    hours = np.where(among(half, "ap"), hours % 12 + 12 * among(half, "p"), hours)
    total = np.where(among(sign, "-"), -1, 1) * (
        3600 * hours + 60 * (minutes + lap) + seconds + rest
    )
    if (spans := matches(words, _SPAN)).any():
        singular = pc.replace_substring_regex(words.filter(spans), "(hr|min|sec)s", r"\1")
        total[spans] = pd.to_timedelta(as_str(singular), errors="coerce").total_seconds()
    return total
