"""What a question on subjects, places or times is worth: a quick model, under both answers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from foldwise.config.metrics import METRICS
from foldwise.config.settings import Study
from foldwise.families.boosting.inputs import useful_columns
from foldwise.families.boosting.training import ENCODING, train
from foldwise.features.definitions import sources_of
from foldwise.features.encoder import Encoder
from foldwise.features.recipe import Recipe
from foldwise.features.target import POSITIVE_FLOOR, TargetScale
from foldwise.fitting.scores import Scoring
from foldwise.reading.findings import Advice, Finding
from foldwise.splitting.places import points_of, sites_of
from foldwise.splitting.split import Split
from foldwise.splitting.weights import among

MOST_ROWS, FEWEST_ROWS, FEWEST_GROUPS = 4000, 16, 30
PARTS = 4
LATEST_SHARE = 0.3
MATTERS, MATTERS_BY_FAR = 1.1, 1.5
STANDARD_ERRORS = 2.5
QUICK = {"num_leaves": 24, "learning_rate": 0.2, "min_child_samples": 3, "max_bin": 255, "seed": 0}
ROUNDS = 50
KNOWN_AND_NEW = {
    "group": ("new rows of known subjects", "new subjects"),
    "near": ("new rows at known places", "new places"),
    "time": ("rows from the period that models were trained on", "later rows"),
}


@dataclass(frozen=True)
class Stake:
    """The error on new subjects, places or times over that on known ones."""

    ratio: float
    beyond_chance: bool

    @property
    def matters(self) -> bool:
        return self.ratio >= (MATTERS if self.beyond_chance else MATTERS_BY_FAR)


def weighed(
    findings: list[Finding], study: Study, split: Split, recipe: Recipe
) -> Iterator[Finding]:
    """With what is at stake, and the ways to score the other answer. A small stake makes a note."""
    subjects: list[str] = []
    for finding in findings:
        if finding.kind not in KNOWN_AND_NEW:
            yield finding
        elif finding.kind != "group" or _recurs_in_folds(split.train[finding.column], split):
            known, new = KNOWN_AND_NEW[finding.kind]
            stake = _QuickModel(study, split, recipe).stake(finding)
            measured = "they may be too good"
            if stake:
                times = f"{stake.ratio:,.{1 + (stake.ratio < 2)}f} times"
                measured = f"a quick model's error is {times} as large"
            message = f"{finding.message} The scores are for {known}; for {new}, {measured}."
            if stake and not stake.matters:
                yield replace(finding, message=f"{message} That is no clear loss.", question=False)
            else:
                subjects += [finding.column] * (finding.kind == "group")
                advice = _ways_to_score(finding, f"To score {new}", study, split, subjects)
                yield replace(finding, message=message, advice=advice)


def _recurs_in_folds(subject: pd.Series, split: Split) -> bool:
    """In time, later rows may be of new subjects anyway."""
    if not (folds := split.folds).in_time:
        return True
    trained, validated = folds.train(len(folds) - 1), folds.validation(len(folds) - 1)
    return bool(subject.take(validated).isin(subject.take(trained)).mean() >= 0.5)


def _ways_to_score(
    finding: Finding, aim: str, study: Study, split: Split, subjects: list[str]
) -> Advice:
    """Each way is tried beside the present split, and then in its place."""
    keys = ("group", "time", "series", "horizon", "near")
    undone: dict[str, Any] = {
        f"split.{key}": [] if key == "near" else None for key in keys if getattr(study.split, key)
    }
    column = _columns_of(finding, split) if finding.kind == "near" else finding.column
    own: dict[str, Any] = {f"split.{finding.kind}": column}
    ways = [own, undone | own]
    if finding.kind == "time" and (subject := split.roles.group or next(iter(subjects), None)):
        ways.insert(bool(undone), undone | own | {"split.series": subject})
    fewest = undone | own | {"split.test_size": 0, "cv.folds": None, "cv.repeats": 1}
    advice = [(aim, way) for way in (*ways, undone | own | {"split.test_size": 0}, fewest)]
    if finding.kind == "group" and split.roles.time and not split.roles.series:
        advice.append(("To forecast each known one", {"split.series": column}))
    return advice


def _columns_of(finding: Finding, split: Split) -> list[str]:
    """The two that it lists. A name may hold a comma itself."""
    named = [name for name in split.train.columns if name in finding.column]
    return next(list(pair) for pair in permutations(named, 2) if ", ".join(pair) == finding.column)


@dataclass(frozen=True)
class _QuickModel:
    study: Study
    split: Split
    recipe: Recipe

    def stake(self, finding: Finding) -> Stake | None:
        rows = self.split.train
        if finding.kind == "time":
            return self._of_times(rows[finding.column])
        if finding.kind == "group":
            groups = pd.factorize(rows[finding.column], use_na_sentinel=False)[0]
            return self._of_groups(groups, finding.column)
        sites = sites_of(points_of(rows[_columns_of(finding, self.split)]))
        return None if sites is None else self._of_groups(sites, None)

    def _of_groups(self, groups: np.ndarray, column: str | None) -> Stake | None:
        """A sample takes whole groups. A group's own column says nothing of a new one."""
        random = np.random.RandomState(0)
        groups = random.permutation(groups.max() + 1)[groups]
        taken = max(np.searchsorted(np.cumsum(np.bincount(groups)), MOST_ROWS), FEWEST_GROUPS)
        rows = random.permutation(np.flatnonzero(groups < taken))[:MOST_ROWS]
        if len(rows) < FEWEST_ROWS:
            return None
        errors = np.empty((2, len(rows)))
        for arm, parts in enumerate([self._shuffled(rows) % PARTS, groups[rows] % PARTS]):
            x = self._matrix(rows, without=column if arm else None)
            for part in np.unique(parts):
                errors[arm, parts == part] = self._errors(x, rows, parts != part, parts == part)
        return self._compared(errors, rows)

    def _of_times(self, times: pd.Series) -> Stake | None:
        """The latest rows, predicted from earlier ones, and from as many rows of any time."""
        if times.dtype.kind == "O" and not times.dropna().str.match(r"\d{4}").all():
            return None  # its order is not known
        rows = np.random.RandomState(0).permutation(np.flatnonzero(times.notna()))[:MOST_ROWS]
        ranks = times.take(rows).rank(method="max", pct=True).to_numpy()
        latest = (ranks > 1 - LATEST_SHARE) & (ranks > ranks.min())
        if min(latest.sum(), (~latest).sum()) < FEWEST_ROWS / 2:
            return None
        x, parts, errors = (
            self._matrix(rows),
            self._shuffled(rows) % PARTS,
            np.empty((2, len(rows))),
        )
        for part in range(PARTS):
            asked, earlier = latest & (parts == part), ~latest & (parts != part)
            as_many = (parts != part) & (np.cumsum(parts != part) <= earlier.sum())
            errors[:, asked] = [self._errors(x, rows, one, asked) for one in (as_many, earlier)]
        return self._compared(errors[:, latest], rows[latest])

    def _shuffled(self, rows: np.ndarray) -> np.ndarray:
        """A number for each of these shuffled rows, which copies and groups have in common."""
        folds = self.split.folds
        return np.arange(len(rows)) if folds.in_time else pd.factorize(folds.units[rows])[0]

    def _matrix(self, rows: np.ndarray, without: str | None = None) -> np.ndarray:
        recipe, x = self.recipe, self.recipe.matrix(self.split.train.take(rows))
        owners = (recipe.origins[one.name] for one in recipe.features for _ in one.slots)
        x[:, [without in sources_of(origin) for origin in owners]] = 0
        return x

    def _errors(
        self, x: np.ndarray, rows: np.ndarray, trained: np.ndarray, asked: np.ndarray
    ) -> np.ndarray:
        target, scale = self.split.train_target[rows], TargetScale(self.study.target_transform)
        if trained.sum() < 2 or not asked.any():
            return np.full(asked.sum(), np.nan)
        y, weights = scale.forward(target[trained]), among(self.split.train_weights, rows[trained])
        level, unit, encoder = y.mean(), y.std() or 1, Encoder(self.recipe.slots, ENCODING)
        known = encoder.fit_transform(x[trained], y, weights)
        useful = useful_columns(known, y, weights, 0)
        booster = train(QUICK, known[:, useful], (y - level) / unit, weights, ROUNDS)
        learned = booster.predict(encoder.transform(x[asked])[:, useful], num_threads=1)
        predicted = scale.back(np.clip(level + unit * np.ravel(learned), y.min(), y.max()))
        if METRICS[self.study.metric].positive:
            predicted = predicted.clip(POSITIVE_FLOOR * target.mean())
        return predicted - target[asked]

    def _compared(self, errors: np.ndarray, rows: np.ndarray) -> Stake | None:
        scoring = Scoring.of(self.study.metric, self.split).among(rows)
        (known, new), rises = scoring.score(errors), np.diff(scoring.losses(errors), axis=0)
        if not known > 0 or not np.isfinite(new):
            return None
        return Stake(new / known, rises.mean() > STANDARD_ERRORS * rises.std() / len(rows) ** 0.5)
