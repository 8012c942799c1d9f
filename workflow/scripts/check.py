"""Try a study's data, columns and parameters before any job can replace an earlier result."""

from collections.abc import Collection
from pathlib import Path

from foldwise.config.metrics import METRICS
from foldwise.config.settings import Features, Study
from foldwise.errors import InputError, under_key
from foldwise.features.planning import plan_recipe
from foldwise.features.recipe import Recipe
from foldwise.reading.table import read_new_rows
from foldwise.sources.fetching import fetch
from foldwise.sources.location import needs_network
from foldwise.splitting.dividing import split_file
from foldwise.splitting.split import Split
from foldwise.steps.job import Job, job_name
from foldwise.steps.workspace import Workspace

MAX_FITS = 1_000_000
MAX_LEFT_OUT = 5000
MAX_LEFT_OUT_IN_CLOSED_FORM = 200_000


def run(job: Job, due: Collection[str], scratch: Path) -> None:
    """A source that is still to be downloaded or made is checked by the jobs that come to it."""
    study = job.study
    split = _new_split(job.workspace, scratch) if "split" in due else Split.load(job.folder)
    if not split:
        return
    recipes = [plan_recipe(study.features, split)]
    for name in study.blend_members:
        _check_leave_one_out(study, name, split)
        with under_key(f"models.{name}"):
            if study.models[name].features != Features():
                recipes.append(plan_recipe(study.features_of(name), split))
            if job_name("fit", name) in due:
                _check_parameters(study, name, split)
    for stem, path in study.files_to_predict.items():
        if job_name("predict", stem) in due:
            _check_new_rows(path, study, recipes, split)


def _new_split(workspace: Workspace, scratch: Path) -> Split | None:
    """It is left in `scratch`, so that the split's own job need not read the table again."""
    source, path = workspace.study.data, workspace.at_hand
    if not path:
        if source.path is not None or needs_network(source, workspace.mirror):
            return None
        with under_key("data"):
            fetch(source, workspace.mirror, path := scratch / ".fetched" / workspace.data_file.name)
    split = split_file(path, workspace.study)
    split.save(scratch / split.sha256)
    return split


def _check_leave_one_out(study: Study, name: str, split: Split) -> None:
    family = study.models[name].family
    closed_form = family == "ols" or (family == "mean" and METRICS[study.metric].constant == "mean")
    limit = MAX_LEFT_OUT_IN_CLOSED_FORM if closed_form else MAX_LEFT_OUT
    if split.folds.leave_one_out and len(split.folds) > limit:
        raise InputError(
            f"loo makes {len(split.folds):,} folds, and the limit for {name} is {limit:,}. "
            "Give a number of folds.",
            "cv.folds",
        )


def _check_parameters(study: Study, name: str, split: Split) -> None:
    model, folds = study.models[name], len(split.folds)
    if model.params or model.estimator or folds > MAX_LEFT_OUT:
        from foldwise.fitting.task import Task  # scikit-learn takes a second to import

        count = len(Task(study, name, split).candidates)  # listing them checks them
        if count * folds > MAX_FITS and not (split.folds.leave_one_out and model.family == "ols"):
            raise InputError(
                f"{count:,} candidates on {folds:,} folds are {count * folds:,} fits, and the "
                f"limit is {MAX_FITS:,}. Give fewer values or folds, or `n_iter`."
            )


def _check_new_rows(path: Path, study: Study, recipes: list[Recipe], split: Split) -> None:
    """Only columns that every model needs can be required before the winner is known."""
    needed = set.intersection(*(set(recipe.sources) for recipe in recipes))
    with under_key("predict"):
        read_new_rows(path, split.schema.select(needed), study.data)
