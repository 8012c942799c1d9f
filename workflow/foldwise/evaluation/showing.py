"""Which rows and columns a figure shows, and how a table holds their values."""

import numpy as np
import pandas as pd

from foldwise.features.definitions import as_labels
from foldwise.features.slots import GAP_LABEL, as_numbers

PLOTTED_ROWS = 2000
OTHERS = "(others)"


def shown_rows(frame: pd.DataFrame, most: int) -> pd.DataFrame:
    return frame if len(frame) <= most else frame.sample(most, random_state=0).sort_index()


def strength(values: pd.Series, target: np.ndarray) -> float:
    """The share of the target's variance between ten bins, or recurring labels, of a feature."""
    if values.dtype.kind == "O":
        bins = pd.factorize(values, use_na_sentinel=False)[0]
    else:
        numbers = values.to_numpy()
        bins = np.searchsorted(np.sort(numbers)[:: -(-len(numbers) // 10)], numbers, side="right")
    rows, centred = np.bincount(bins), target - target.mean()
    between = (np.bincount(bins, centred) ** 2 / rows.clip(1)).sum()
    spare = len(target) - np.count_nonzero(rows)
    if spare <= (values.dtype.kind == "O") * len(target) / 2 or not centred.any():
        return 0.0
    return float(1 - (1 - between / (centred @ centred)) * (len(target) - 1) / spare)


def strongest(features: pd.DataFrame, target: pd.Series, most: int) -> dict[str, float]:
    goal = target.loc[features.index].to_numpy(float)
    strengths = {str(name): strength(values, goal) for name, values in features.items()}
    return dict(sorted(strengths.items(), key=lambda item: -item[1])[:most])


def value_and_label(values: pd.Series) -> dict[str, pd.Series]:
    """For a table that mixes kinds: numbers go under `value`, text under `label`, dates both."""
    if values.dtype.kind == "O":
        return {"label": values.fillna(GAP_LABEL)}
    if values.dtype.kind == "M":
        return {
            "value": pd.Series(as_numbers(values), values.index),
            "label": as_labels(values),
        }
    return {"value": values.astype(float)}


def brief_labels(values: pd.Series, digits: int = 5) -> pd.Series:
    """Values as text, with fractions cut to so many digits."""
    if values.dtype.kind == "f":
        cut = values.map(f"{{:.{digits}g}}".format).astype(float)
        values = cut.mask(values.abs() >= 10**digits, values.round())
    return as_labels(values)
