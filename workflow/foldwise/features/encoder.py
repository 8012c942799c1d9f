"""Fill gaps and encode categories, from the training rows of one fold."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import KFold

from foldwise.features.slots import CALENDAR, GAP_LABEL, UNSEEN, Slot, worded_categories
from foldwise.features.text import TextScore
from foldwise.splitting.weights import Weights, among, mean_of, median_of, or_ones


@dataclass(frozen=True)
class Encoding:
    """How a family wants its categories.

    Up to `max_indicators` levels become 0/1 columns, but for the first if there are only two or
    with `reference_level`. Up to `max_ranked` levels also get one column that lines them up by
    their mean target, the order in which a tree would split them. A category with too many
    levels for either becomes the target's mean, cross-fitted. Of a date, only the parts
    in `calendar` are used. Without `label_words`, a text that is a category is only that.
    """

    max_indicators: int
    max_ranked: int = 0
    reference_level: bool = False
    calendar_as_numbers: bool = False
    calendar: tuple[str, ...] = tuple(CALENDAR)
    label_words: bool = True


class Encoder(TransformerMixin, BaseEstimator):
    """A gap becomes the median and sets an indicator. An unseen level counts as the commonest.

    Columns that are constant in the training rows are left out.
    """

    def __init__(self, slots: tuple[Slot, ...], encoding: Encoding, seed: int = 1) -> None:
        self.slots = slots
        self.encoding = encoding
        self.seed = seed

    def fit(self, x: np.ndarray, y: np.ndarray, sample_weight: Weights = None) -> Self:
        self.fit_transform(x, y, sample_weight)
        return self

    def fit_transform(
        self, x: np.ndarray, y: Any = None, sample_weight: Weights = None
    ) -> np.ndarray:
        kinds = ("number", "calendar") if self.encoding.calendar_as_numbers else ("number",)
        is_number = np.array([slot.kind in kinds for slot in self.slots], dtype=bool)
        parts = self.encoding.calendar
        used = np.array(
            [one.kind != "calendar" or one.name.endswith(parts) for one in self.slots], bool
        )
        used &= [slot.kind != "word" for slot in self.slots] or False
        y, weights = np.asarray(y), sample_weight
        self._learn_numbers(x, weights, np.flatnonzero(used & is_number))
        self._learn_levels(x, y, weights, np.flatnonzero(used & ~is_number))
        means = np.empty((len(x), len(self.averaged_)))
        if self.averaged_:
            for train, held in KFold(min(5, len(x)), shuffle=True, random_state=self.seed).split(x):
                for place, slot in enumerate(self.averaged_):
                    known = self._means(slot, x[train, slot], y[train], among(weights, train))
                    means[held, place] = known[_codes(x[held, slot])]
        self.texts_, scores = [], []
        unread = set() if self.encoding.label_words else worded_categories(self.slots)
        texts = (slot.name for slot in self.slots if slot.kind == "word")
        for name in (one for one in dict.fromkeys(texts) if one not in unread):
            own = [at for at, slot in enumerate(self.slots) if slot == Slot(name, "word")]
            learned, held_out = TextScore.learn(x[:, own], y, weights)
            self.texts_.append((own, learned))
            scores.append(held_out)
        return self._assemble(x, np.column_stack([means, *scores]))

    def transform(self, x: np.ndarray) -> np.ndarray:
        means = [known[_codes(x[:, slot])] for slot, known in self.averaged_.items()]
        means += [score(x[:, own]) for own, score in self.texts_]
        return self._assemble(x, np.reshape(means, (len(means), len(x))).T)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = [self.slots[slot].name for slot in self.numbers_]
        names += [f"{self.slots[slot].name}={GAP_LABEL}" for slot in self.gappy_]
        for slot, levels in self.levels_.items():
            names += [f"{self.slots[slot].name}={self.slots[slot].labels[at]}" for at in levels]
        names += [f"rank({self.slots[slot].name})" for slot in self.ranks_]
        names += [f"mean_target({self.slots[slot].name})" for slot in self.averaged_]
        names += [f"text({self.slots[own[0]].name})" for own, _ in self.texts_]
        return np.array(names or ["(none)"], dtype=object)

    @property
    def indicator_of(self) -> list[int | None]:
        """For each output column, the slot that it is a 0/1 indicator of."""
        indicators = [slot for slot, levels in self.levels_.items() for _ in levels]
        owners = [*[None] * len(self.numbers_), *self.gappy_.tolist(), *indicators]
        others = len(self.ranks_) + len(self.averaged_) + len(self.texts_)
        return [*owners, *[None] * others] or [None]

    @property
    def slot_of(self) -> list[int]:
        """For each output column, the slot that it comes from."""
        indicators = [slot for slot, levels in self.levels_.items() for _ in levels]
        numbers, texts = [*self.numbers_, *self.gappy_], [own[0] for own, _ in self.texts_]
        return [*numbers, *indicators, *self.ranks_, *self.averaged_, *texts]

    def _learn_numbers(self, x: np.ndarray, weights: Weights, slots: np.ndarray) -> None:
        ordered = np.sort(x.T[slots], axis=1)  # gaps sort last
        present = len(x) - np.isnan(ordered).sum(axis=1)

        def at(rank: np.ndarray) -> np.ndarray:
            return ordered[np.arange(len(slots)), rank]

        varies = ordered[:, 0] < at(present - 1)
        self.numbers_ = slots[varies]
        self.medians_ = ((at((present - 1) // 2) + at(present // 2)) / 2)[varies]
        if weights is not None:
            for place, column in enumerate(x.T[self.numbers_]):
                known = ~np.isnan(column)
                self.medians_[place] = median_of(column[known], weights[known])
        self.gappy_ = slots[(present > 0) & (present < len(x))]

    def _learn_levels(
        self, x: np.ndarray, y: np.ndarray, weights: Weights, slots: np.ndarray
    ) -> None:
        self.levels_: dict[int, np.ndarray] = {}
        # These three are looked up by code; their last entry serves a code that has no label.
        self.stand_ins_: dict[int, np.ndarray] = {}
        self.ranks_: dict[int, np.ndarray] = {}
        self.averaged_: dict[int, np.ndarray] = {}
        for slot in slots.tolist():
            known = x[:, slot] >= 0
            codes = x[known, slot].astype(int)
            own = or_ones(weights, len(x))[known]
            counts = np.bincount(codes, own, len(self.slots[slot].labels) + 1)
            if len(seen := np.flatnonzero(counts)) < 2:
                continue
            # Not `seen`: a small resample would switch to indicators, and its terms explode.
            levels = len(self.slots[slot].labels) - 1
            if levels > max(self.encoding.max_indicators, self.encoding.max_ranked):
                self.averaged_[slot] = self._means(slot, x[:, slot], y, weights)
            if levels <= self.encoding.max_indicators:
                self.levels_[slot] = seen[int(self.encoding.reference_level or len(seen) == 2) :]
                self.stand_ins_[slot] = np.where(counts, np.arange(len(counts)), counts.argmax())
            if 2 < levels <= self.encoding.max_ranked:
                self.ranks_[slot] = _ranks(np.bincount(codes, own * y[known], len(counts)), counts)

    def _means(self, slot: int, column: np.ndarray, y: np.ndarray, weights: Weights) -> np.ndarray:
        """Each level's mean target, shrunk as by `TargetEncoder`, which takes no weights."""
        size = len(self.slots[slot].labels) + 1
        codes, own = _codes(column) % size, or_ones(weights, len(y))
        overall = mean_of(y, weights)
        variance, totals = mean_of((y - overall) ** 2, weights), np.bincount(codes, own, size)
        with np.errstate(invalid="ignore", divide="ignore"):
            means = np.bincount(codes, own * y, size) / totals
            within = np.bincount(codes, own * (y - means[codes]) ** 2, size) / totals
            rows = totals**2 / np.bincount(codes, own**2, size)  # one heavy row is still one row
            trust = variance * rows / (variance * rows + within)
        return np.where(np.isnan(trust), overall, trust * means + (1 - trust) * overall)

    def _assemble(self, x: np.ndarray, means: np.ndarray) -> np.ndarray:
        numbers = x.T[self.numbers_]
        np.copyto(numbers, self.medians_[:, None], where=np.isnan(numbers))
        indicators = [
            self.stand_ins_[slot][_codes(x[:, slot])] == levels[:, None]
            for slot, levels in self.levels_.items()
        ]
        ranks = [ranks[None, _codes(x[:, slot])] for slot, ranks in self.ranks_.items()]
        others = [np.isnan(x.T[self.gappy_]), *indicators, *ranks, means.T]
        encoded = np.concatenate([numbers, *others]) if any(map(len, others)) else numbers
        return encoded.T if len(encoded) else np.zeros((len(x), 1))


def _codes(column: np.ndarray) -> np.ndarray:
    return np.fmax(column, UNSEEN).astype(int)


def _ranks(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each level's place by its mean target. One with no rows goes by the overall mean."""
    overall = sums.sum() / counts.sum()
    means = np.divide(sums, counts, out=np.full(len(sums), overall), where=counts > 0)
    seen = np.flatnonzero(counts)
    order = seen[np.argsort(means[seen], kind="stable")]
    ranks = np.full(len(sums), np.searchsorted(means[order], overall) - 0.5)
    ranks[order] = np.arange(len(order))
    return ranks
