"""The steps of a study. The rules, the fingerprints, `compare` and the tests all read this list."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from foldwise.config.catalog import FAMILIES, module_of
from foldwise.config.settings import Study
from foldwise.steps import slices
from foldwise.steps.job import Demand, job_name
from foldwise.store.outputs import MODEL_FILES, table_files


@dataclass(frozen=True)
class Step:
    """`name` is its rule's, and its function is `run` in workflow/scripts/<script>.py.

    `outputs` lie in the study's folder. A step with `items` has a job for each, and `{item}` in its
    outputs. `settings` gives all that a job depends on, apart from its code and the jobs it needs.
    """

    name: str
    script: str
    needs: tuple[str, ...]
    outputs: tuple[str, ...]
    settings: Callable[[Study, str], Any]
    demand: Demand = field(default_factory=Demand)
    items: Callable[[Study], Iterable[str]] | None = None
    modules: tuple[str, ...] = ()

    @property
    def job(self) -> str:
        return job_name(self.script, "{item}" if self.items else "")


def all_steps() -> list[Step]:
    """Each comes after those that it needs."""
    searches = [_search(family) for family in FAMILIES if family != "blend"]
    members = tuple(step.name for step in searches)
    fits = (*members, "fit_blend")
    return [
        Step(
            "split",
            script="split",
            needs=(),
            outputs=_files(
                "data", "train.parquet test.parquet folds.parquet test_units.parquet split.json"
            ),
            settings=slices.of_split,
            demand=Demand(priority=60),
        ),
        *searches,
        Step(
            "fit_blend",
            script="blend",
            needs=("split", *members),
            outputs=MODEL_FILES,
            settings=slices.of_model,
            demand=Demand(trees=True),
            items=_models_of("blend"),
        ),
        Step(
            "audit",
            script="audit",
            needs=("split",),
            outputs=(*table_files("audit"), "figures/target.png"),
            settings=slices.of_audit,
        ),
        Step(
            "cross_validate",
            script="cross_validate",
            needs=("split", *fits),
            outputs=(*table_files("cross_validate"), "summary.json"),
            settings=slices.of_summary,
            demand=Demand("most"),
        ),
        Step(
            "explain",
            script="explain",
            needs=("split", *fits, "cross_validate"),
            outputs=(*table_files("explain"), "figures/residuals.png"),
            settings=slices.of_drawing,
            demand=Demand("half", trees=True),
        ),
        Step(
            "figures",
            script="figures",
            needs=("cross_validate",),
            outputs=_files("figures", "leaderboard.png fold_scores.png learning_curves.png"),
            settings=slices.of_drawing,
        ),
        Step(
            "report",
            script="report",
            needs=("audit", "cross_validate", "explain", "figures"),
            outputs=("report.html",),
            settings=slices.of_drawing,
        ),
        Step(
            "final",
            script="final",
            needs=("split", *fits, "cross_validate"),
            outputs=("final/{item}.joblib",),
            settings=lambda study, _: None,
            demand=Demand("half", trees=True),
            items=lambda study: ["model"] * study.predicts_from_all_rows,
        ),
        Step(
            "predict",
            script="predict",
            needs=(*fits, "cross_validate", "final"),
            outputs=("predictions/{item}.csv",),
            settings=slices.of_new_rows,
            demand=Demand("half", trees=True),
            items=lambda study: study.files_to_predict,
        ),
    ]


def _search(family: str) -> Step:
    listing = FAMILIES[family]
    cores: Any = "most" if listing.slow else "most if large" if listing.tier else "one"
    return Step(
        f"fit_{family}",
        script="fit",
        needs=("split",),
        outputs=MODEL_FILES,
        settings=slices.of_model,
        demand=Demand(
            "one" if listing.serial else cores,
            10 * listing.tier,
            trees=listing.slow,
            slow=listing.slow,
        ),
        items=_models_of(family),
        modules=(module_of(family),),
    )


def _models_of(family: str) -> Callable[[Study], list[str]]:
    return lambda study: [name for name, model in study.models.items() if model.family == family]


def _files(folder: str, names: str) -> tuple[str, ...]:
    return tuple(f"{folder}/{name}" for name in names.split())
