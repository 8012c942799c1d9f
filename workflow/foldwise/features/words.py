"""A text's words, and whether a column holds text rather than labels."""

import pandas as pd

WORD = r"[^\W_]+"
SAMPLED = 2000
FEWEST_TEXTS = 30
FEWEST_SHARED_WORDS = 10
WORDS_OF_PROSE = 3.5  # a person's name has fewer


def words_of(texts: pd.Series) -> pd.Series:
    """A row for each word, in order, under its text's index."""
    return texts.astype(object).str.casefold().str.findall(WORD).explode().dropna()


def is_text(column: pd.Series, unique: bool) -> bool:
    """Many different values that share words. Those that are all but `unique` must be prose."""
    texts = pd.Series(column.iloc[:: len(column) // (10 * SAMPLED) + 1].dropna().unique()[:SAMPLED])
    if (
        column.dtype.kind != "O"
        or len(texts) < FEWEST_TEXTS
        or texts.str.contains(" ").mean() < 0.5
    ):
        return False
    words = words_of(texts)
    if unique and len(words) < WORDS_OF_PROSE * len(texts):
        return False
    words = (
        words[~words.str.contains(r"\d")]
        .reset_index()
        .drop_duplicates()
        .set_index("index")
        .squeeze(axis=1)
    )
    uses = words.map(words.value_counts())
    shared = words[uses.between(3, 0.9 * len(texts))]
    return shared.nunique() >= FEWEST_SHARED_WORDS and shared.index.nunique() >= len(texts) / 2
