"""The words of a text column that raise or lower the target most."""

import numpy as np
import pandas as pd

from foldwise.config.settings import Study
from foldwise.features.planning import plan_recipe
from foldwise.features.text import PAIR, TextScore
from foldwise.splitting.split import Split
from foldwise.splitting.weights import among
from foldwise.store.tables import as_table

MOST_WORDS = 10  # each way
MOST_ROWS = 20_000


def telling_words(study: Study, split: Split, sources: list[str]) -> pd.DataFrame:
    """`effect` is what the word adds to its text's score, in a text of the usual length."""
    some, parts = slice(None, None, len(split.train) // MOST_ROWS + 1), {}
    for recipe in (plan_recipe(settings, split) for settings in study.features_in_use):
        for feature in (one for one in recipe.features if one.words and one.name in sources):
            codes = np.transpose(feature.word_codes(recipe.values(split.train[some])[feature.name]))
            score = TextScore.learn(
                codes, split.train_target[some], among(split.train_weights, some)
            )[0]
            single = score.keys < PAIR
            rows = np.bincount(codes[codes >= 0].astype(int), minlength=len(feature.words))[
                score.keys[single]
            ]
            length = np.sqrt(
                np.square(score.rarities) @ (len(codes) / np.expm1(score.rarities - 1)) / len(codes)
            )
            effect = (score.slopes * score.rarities / (length or 1))[single]
            order = np.argsort(-effect * np.sqrt(rows), kind="stable")
            shown = pd.unique(np.concatenate([order[:MOST_WORDS], order[-MOST_WORDS:]]))
            words = [feature.words[code] for code in score.keys[single][shown]]
            parts[feature.name] = pd.DataFrame(
                {
                    "column": feature.name,
                    "word": words,
                    "effect": effect[shown],
                    "rows": rows[shown],
                }
            )
    return as_table("words", pd.concat(parts.values()) if parts else None)
