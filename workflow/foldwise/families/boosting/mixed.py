"""The default boosting: averages of a few unlike fits."""

from dataclasses import replace
from itertools import combinations
from typing import Any, ClassVar

import numpy as np
from lightgbm.basic import LightGBMError

from foldwise.families.bases.trees import Trees
from foldwise.families.boosting.inputs import MAX_COLUMNS, useful_columns
from foldwise.families.boosting.mix import AIMS, STAGE, BoostedMix
from foldwise.families.boosting.styles import NEIGHBOURLY, SMALL_TABLE, leaves_for, styles_for
from foldwise.families.boosting.training import ENCODING
from foldwise.features.encoder import Encoding
from foldwise.features.preparation import Preparation
from foldwise.search.family import Family, own_params
from foldwise.search.problem import Params, Problem, Training

ROUND_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
INDICATORS_FROM_ROWS = 5000
FINAL_FITS = 6
LARGE_TABLE = 100_000
WIDE_TABLE = 1000


class MixedBoosting(Trees):
    encoding = ENCODING
    fit_errors = (*Family.fit_errors, LightGBMError)
    complexity: ClassVar = {"n_estimators": 1}

    def estimator(self, params: Params, seed: int) -> Any:
        return BoostedMix(random_state=seed).set_params(**own_params(params))

    def is_textbook(self, params: Params) -> bool:
        return False

    def validate(self, params: Params, problem: Problem) -> None:
        mix = self.estimator(params, 0)
        numbers = {
            name: getattr(mix, name) for name in ("n_estimators", "sized_for_rows", "seeds", "pace")
        }
        for name, value in numbers.items():
            if type(value) not in (int, *[float] * (name == "pace")) or value <= 0:
                raise ValueError(f"{name} must be a positive number, not {value!r}.")
        offered = _offered(mix.sized_for_rows, problem)
        if mix.aim not in AIMS or not set(str(mix.styles).split("+")) <= set(offered):
            raise ValueError(
                f"give styles of {'+'.join(offered)}, and an aim of {', '.join(AIMS)}."
            )

    def default_search(self, problem: Problem) -> list[Params]:
        rows, width = problem.rows, problem.width(_sized(ENCODING, problem.rows))
        cost_per_round = min(width, MAX_COLUMNS) * (rows + 600 * leaves_for(rows)) + 20 * rows
        budget, most = (8e8, 600) if rows >= 10_000 else (4.5e8, 500 if rows >= 2000 else 800)
        rounds = np.clip(budget / cost_per_round, 100, most)
        sized: Params = {
            "sized_for_rows": rows,
            "pace": round(float(np.clip(700 / rounds, 1, 2.5)), 2),
        }
        if problem.metric.centre == "median":
            sized["aim"] = "median"
        elif problem.metric.positive and not problem.scale.transform:
            sized["aim"] = "rate"
        offered = _offered(rows, problem)
        if rows >= SMALL_TABLE:  # one of the smooth styles will do, or on a large table none
            smooth = offered[2] if width > WIDE_TABLE else offered[-1]
            offered = offered[:2] + [smooth] * (problem.all_rows <= LARGE_TABLE)
        return [
            {"styles": "+".join(styles), "n_estimators": stages * STAGE} | sized
            for count in range(1, len(offered) + 1)
            for styles in combinations(offered, count)
            for stages in sorted({max(round(share * rounds / STAGE), 1) for share in ROUND_SHARES})
        ]

    def for_final_fit(self, params: Params) -> Params:
        """On a small table one seed's luck is a percent or two, and more fits cost little."""
        small = params.get("sized_for_rows", SMALL_TABLE) < SMALL_TABLE
        seeds = max(FINAL_FITS // len(params["styles"].split("+")), 1) if small else 1
        return {"seeds": seeds} | params

    def preparation(self, params: Params) -> Preparation:
        usual = super().preparation(params)
        return replace(usual, encoding=_sized(usual.encoding, params.get("sized_for_rows", 0)))

    def is_fast(self, params: Params) -> bool:
        """Those of one default search share their fits."""
        return not self.settings.params

    def sweep(self, candidates: list[Params], train: Training, query: np.ndarray) -> np.ndarray:
        rounds = {params["n_estimators"] for params in candidates}
        styles = {style for params in candidates for style in params["styles"].split("+")}
        longest = self.estimator(candidates[0] | {"n_estimators": max(rounds)}, train.seed)
        columns = useful_columns(train.x, train.y, train.weights, train.seed)
        rows, query = (train.x[:, columns], train.y, train.weights), query[:, columns]
        staged = {style: longest.member(style, *rows).staged(query, rounds) for style in styles}
        mixes = ((params["styles"].split("+"), params["n_estimators"]) for params in candidates)
        return np.array([np.mean([staged[one][at] for one in mix], axis=0) for mix, at in mixes])


def _sized(encoding: Encoding, rows: int) -> Encoding:
    """On a large table, indicators beside the ranks let a tree single out one level."""
    return replace(encoding, max_indicators=12 if rows >= INDICATORS_FROM_ROWS else 2)


def _offered(rows: int, problem: Problem) -> list[str]:
    """In training, a row may have only such neighbours as it could have when it is new."""
    allowed = NEIGHBOURLY.get(problem.kept_together)
    return [one for one in styles_for(rows) if one not in NEIGHBOURLY.values() or one == allowed]
