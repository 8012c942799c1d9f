"""Categories: one spelling for each, in training and at prediction."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.reading.cells import TEXT, Cells, among, as_str, flags, matches
from foldwise.reading.numerals import marker_values

# What pandas.read_csv turns into NaN unless told otherwise.
LOST_BY_PANDAS = frozenset(
    {"NA", "N/A", "n/a", "None", "NULL", "null", "NaN", "nan", "-NaN", "-nan", "<NA>", "#NA"}
)


def distinct_labels(cells: Cells) -> pa.Array:
    """Each distinct spelling as a label, or null for a gap."""
    gaps = cells.declared_gaps
    if numbers := marker_values(cells.missing):
        numeric = pc.if_else(matches(cells.words, r"^-?\d+(\.\d+)?$"), cells.words, None)
        gaps = gaps | flags(pc.is_in(numeric.cast(pa.float64()), pa.array(numbers)))
    labels = pc.if_else(gaps, None, cells.words)
    return pc.if_else(_truths(cells, gaps), pc.utf8_capitalize(labels), labels)


def _truths(cells: Cells, gaps: np.ndarray) -> np.ndarray:
    """TRUE and true are both True, in a column that holds nothing else."""
    truths = among(pc.utf8_lower(cells.words), ["true", "false"])
    return truths & (truths | gaps | cells.gaps).all()


def merge_cases(labels: pa.Array, counts: np.ndarray) -> pa.Array:
    """Give labels that differ only in letter case their most frequent spelling."""
    folded = pc.utf8_lower(labels)
    if pc.count_distinct(folded) == pc.count_distinct(labels):
        return labels
    uses = pd.Series(counts).groupby(as_str(labels)).sum()
    by_use = pa.array(uses.sort_values(ascending=False, kind="stable").index, TEXT)
    return by_use.take(pc.index_in(folded, pc.utf8_lower(by_use)))


def respell(labels: pa.Array, known: Sequence[str], case_sensitive: bool) -> pa.Array:
    """The known spelling of each label. One that is not known stays as it is."""
    spellings = pa.array(known, TEXT)
    found = pc.index_in(labels, spellings)
    if not case_sensitive and found.null_count > labels.null_count:
        found = pc.coalesce(found, pc.index_in(pc.utf8_lower(labels), pc.utf8_lower(spellings)))
    return pc.coalesce(spellings.take(found), labels)


def respell_numbers(labels: pa.Array, known: Sequence[str]) -> pa.Array:
    """The known spelling of labels that another reader took for numbers: 007 for 7."""
    by_value = {}
    for label in reversed(known):
        with suppress(ValueError):
            by_value[float(label)] = label
    exact = set(known)
    restored = (
        label if label is None or label in exact else by_value.get(float(label), label)
        for label in labels.to_pylist()
    )
    return pa.array(restored, TEXT)


def pad_codes(labels: pa.Array, width: int) -> pa.Array:
    return pc.if_else(matches(labels, r"^\d+$"), pc.utf8_lpad(labels, width, "0"), labels)
