"""Categories: one spelling for each, in training and at prediction."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.reading.cells import TEXT, Cells, among, as_str, flags, matches
from foldwise.reading.numerals import marker_values
from foldwise.reading.schema import Field

# What pandas.read_csv turns into NaN unless told otherwise.
LOST_BY_PANDAS = frozenset(
    {"NA", "N/A", "n/a", "None", "NULL", "null", "NaN", "nan", "-NaN", "-nan", "<NA>", "#NA"}
)
TRUTHS = {"true": 1, "yes": 1, "1": 1, "1.0": 1, "false": 0, "no": 0, "0": 0, "0.0": 0}
_LETTERS = {"t": 1, "y": 1, "f": 0, "n": 0}  # two of which may also be unlike labels


def distinct_labels(cells: Cells) -> pa.Array:
    """Each distinct spelling as a label, or null for a gap."""
    gaps = cells.declared_gaps
    if numbers := marker_values(cells.missing):
        numeric = pc.if_else(matches(cells.words, r"^-?\d+(\.\d+)?$"), cells.words, None)
        gaps = gaps | flags(pc.is_in(numeric.cast(pa.float64()), pa.array(numbers)))
    labels = pc.if_else(gaps, None, cells.words)
    boolean = among(pc.utf8_lower(labels), ["true", "false"]) & are_truths(cells)
    return pc.if_else(boolean, pc.utf8_capitalize(labels), labels)


def are_truths(cells: Cells) -> bool:
    return bool((among(pc.utf8_lower(cells.words), TRUTHS) | cells.gaps).all())


def commonest(cells: Cells, case_sensitive: bool) -> tuple[str, ...]:
    """The most frequent spelling of each label that has several: in letter case, or for a truth."""
    labels = pd.Series(as_str(distinct_labels(cells)))
    keys = labels if case_sensitive else labels.str.lower()
    if are_truths(cells):
        keys = labels.str.lower().map(TRUTHS).astype("str").fillna(keys)
    if keys.nunique() == labels.nunique():
        return ()
    uses = pd.DataFrame({"key": keys, "rows": cells.counts}).groupby([labels, "key"])["rows"].sum()
    return tuple(label for label, _ in uses.groupby("key").idxmax())


def respell(labels: pa.Array, field: Field, case_sensitive: bool) -> pa.Array:
    """The field's spelling of each label. One that it does not know stays as it is.

    Another reader may have taken them for numbers, and made 7 of 007.
    """
    if field.code_width:
        padded = pc.utf8_lpad(labels, field.code_width, "0")
        labels = pc.if_else(matches(labels, r"^\d+$"), padded, labels)
    known, given = (pd.Series(as_str(one)) for one in (pa.array(field.labels, TEXT), labels))
    truths = known.str.lower().map(TRUTHS | _LETTERS)
    two_valued = truths.dropna().is_unique and (truths.notna() | known.isin(LOST_BY_PANDAS)).all()
    keys = [lambda text: text] + [lambda text: text.str.lower()] * (not case_sensitive)
    keys += [lambda text: pd.to_numeric(text, errors="coerce")]
    keys += [lambda text: text.str.lower().map(TRUTHS | _LETTERS)] * bool(two_valued)
    places = np.full(len(given), -1)
    for key in keys:
        if len(known) and (left := (places < 0) & given.notna()).any():
            index = key(known).dropna().drop_duplicates()
            places[left] = np.append(index.index, -1)[pd.Index(index).get_indexer(key(given[left]))]
    return pc.coalesce(pa.array(field.labels, TEXT).take(pa.array(places, mask=places < 0)), labels)
