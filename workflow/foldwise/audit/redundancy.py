"""Features that repeat what other features say."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from foldwise.audit.relations import (
    ALL_BUT_EXACT,
    RIDGE,
    WORTH_CHECKING,
    check_relation,
    shortlists,
)
from foldwise.audit.sample import Sample, label_codes, standardize
from foldwise.audit.wording import listing
from foldwise.reading.findings import Finding

MOST_REPORTED = 10
MOST_PAIRS_CHECKED = 40
MOST_SUMS_CHECKED = 12
BLOCK_COLUMNS = 128
SKETCH_ROWS = 64
ROWS_PER_LABEL = 3


def find_redundancy(sample: Sample) -> list[Finding]:
    rows, width = sample.table_rows, len(sample.numbers)
    if width > rows:
        message = (
            f"There are more numeric columns ({width:,}) than training rows ({rows:,}), so most "
            "are combinations of the others. Prefer penalized models, or set components."
        )
        return [Finding("redundant", "", rows, message)]
    found = list(islice(chain(_relabelings(sample), _formulas(sample)), MOST_REPORTED + 1))
    if len(found) > MOST_REPORTED:
        message = f"More columns repeat others; only the first {MOST_REPORTED} are listed."
        found[-1] = Finding("redundant", "", rows, message)
    return found


def _relabelings(sample: Sample) -> Iterator[Finding]:
    """Codes go by first appearance, so relabelings of one category have equal codes."""
    alike = defaultdict(list)
    for name, codes in sample.labels.items():
        if len(codes) >= ROWS_PER_LABEL * (codes.max() + 1):
            alike[codes.tobytes()].append(name)
    starts = {sample.labels[names[0]][:SKETCH_ROWS].tobytes() for names in alike.values()}
    for name, values in sample.numbers.items():
        if starts and label_codes(values[:SKETCH_ROWS]).tobytes() in starts:
            alike.get(label_codes(values).tobytes(), []).append(name)
    for names in alike.values():
        if len(names) > 1:
            message = (
                f"{listing(names)} are the same categories under other labels. "
                "All are kept; one would do (features.drop)."
            )
            yield Finding("redundant", names[-1], sample.table_rows, message)


def _formulas(sample: Sample) -> Iterator[Finding]:
    names = list(sample.numbers)
    explained: set[int] = set()
    for column, terms in chain(_likely_pairs(sample), _likely_sums(sample, explained)):
        if column in explained or explained.intersection(terms):
            continue
        name = names[column]
        columns = {names[term]: sample.numbers[names[term]] for term in terms}
        if relation := check_relation(sample.numbers[name], columns, ALL_BUT_EXACT, len(names)):
            explained.add(column)
            message = (
                f"'{name}' is redundant with {listing(list(relation.weights))}: it equals "
                f"{relation.as_sum()} {relation.closeness}. It is kept, but their coefficients "
                "cannot be told apart; features.drop removes it."
            )
            yield Finding("redundant", name, sample.table_rows, message)


def _likely_pairs(sample: Sample) -> Iterator[tuple[int, list[int]]]:
    """Columns with the first earlier one that is as like them as any, the most alike first."""
    scaled = sample.standardized
    if scaled.shape[1] < 2:
        return
    if scaled.shape[1] > BLOCK_COLUMNS:  # a random projection keeps high correlations high
        scaled = standardize(
            np.random.default_rng(0).normal(size=(SKETCH_ROWS, len(scaled))) @ scaled
        )
    partners = np.zeros(scaled.shape[1], dtype=int)
    likeness = np.zeros(scaled.shape[1])
    for start in range(1, scaled.shape[1], BLOCK_COLUMNS):
        block = slice(start, start + BLOCK_COLUMNS)
        earlier = np.tril(np.abs(scaled[:, block].T @ scaled[:, : block.stop]), start - 1)
        likeness[block] = earlier.max(axis=1)
        partners[block] = (earlier >= likeness[block, None] - 1e-9).argmax(axis=1)
    likely = np.argsort(-likeness.round(9), kind="stable")[:MOST_PAIRS_CHECKED]
    for column in sorted(likely[likeness[likely] ** 2 >= 1 - WORTH_CHECKING]):
        yield int(column), [int(partners[column])]


def _likely_sums(sample: Sample, explained: set[int]) -> Iterator[tuple[int, list[int]]]:
    """Columns with some earlier neighbours that explain them, the best explained first."""
    suspects = []
    remaining = [column for column in range(len(sample.numbers)) if column not in explained]
    for start in range(0, len(remaining), BLOCK_COLUMNS):
        block = remaining[start : start + BLOCK_COLUMNS]
        scaled = sample.standardized[:, block]
        gram = scaled.T @ scaled
        # Each pivot is the share of a column that those before it leave unexplained.
        pivots = np.linalg.cholesky(gram + RIDGE * np.eye(len(gram))).diagonal() ** 2
        likely = np.flatnonzero((pivots <= WORTH_CHECKING) & (gram.diagonal() > 0))
        suspects += [(round(pivots[place], 6), block, gram, place) for place in likely]
    for _, block, gram, place in sorted(suspects, key=lambda it: it[0])[:MOST_SUMS_CHECKED]:
        pool = [earlier for earlier in range(place) if block[earlier] not in explained]
        for terms in shortlists(gram[np.ix_(pool, pool)], gram[pool, place]):
            yield block[place], [block[pool[term]] for term in terms]
