"""Try a study's data, columns and parameters before any job can replace an earlier result."""

from pathlib import Path
from tempfile import TemporaryDirectory

from foldwise.data.reading import read_new_rows
from foldwise.data.sources import fetch
from foldwise.data.split import Split
from foldwise.data.splitting import split_file
from foldwise.features.recipe import Recipe, plan_recipe
from foldwise.jobs.fingerprints import fit_job
from foldwise.jobs.places import Places
from foldwise.study.errors import InputError, concerning
from foldwise.study.location import needs_network
from foldwise.study.settings import Features, Study

MAX_LEFT_OUT = 5000
MAX_LEFT_OUT_IN_CLOSED_FORM = 200_000


def check(places: Places, stale: set[str]) -> None:
    """A source that is still to be downloaded or made is checked by the jobs that come to it."""
    study = places.study
    if not (split := _split(places, stale)):
        return
    _check_transform(study, split)
    recipes = [plan_recipe(study.features, split)]
    for name in study.blend_members:
        _check_leave_one_out(study, name, split)
        with concerning(f"models.{name}"):
            if study.models[name].features != Features():
                recipes.append(plan_recipe(study.features_of(name), split))
            if fit_job(name) in stale:
                _check_parameters(study, name, split)
    for stem, path in places.files_to_predict.items():
        if f"predict-{stem}" in stale:
            _check_new_rows(path, study, recipes, split)


def _split(places: Places, stale: set[str]) -> Split | None:
    source = places.study.data
    if "split" not in stale:
        try:
            return Split.load(places.folder)
        except FileNotFoundError:
            pass  # it was deleted, and will be made again
    if places.at_hand:
        return split_file(places.at_hand, places.study)
    if source.path is not None or needs_network(source, places.mirror):
        return None
    with TemporaryDirectory() as scratch:
        path = Path(scratch, places.data_file.name)
        with concerning("data"):
            fetch(source, places.mirror, path)
        return split_file(path, places.study)


def _check_transform(study: Study, split: Split) -> None:
    if not study.target_transform:
        return
    floor = 0 if study.target_transform == "log" else -1
    targets = split.train_target, split.test_target
    if outside := sum(int((target <= floor).sum()) for target in targets):
        lowest = min(target.min(initial=floor) for target in targets)
        way_out = "Use log1p" if lowest > -1 else "Remove target_transform"
        raise InputError(
            f"{study.target_transform} needs a target above {floor}, but '{split.roles.target}' is "
            f"not in {outside:,} rows (the lowest is {lowest:g}). {way_out}, or leave them out "
            "with `where`.",
            "target_transform",
        )


def _check_leave_one_out(study: Study, name: str, split: Split) -> None:
    closed_form = study.models[name].family in ("mean", "ols")
    limit = MAX_LEFT_OUT_IN_CLOSED_FORM if closed_form else MAX_LEFT_OUT
    if split.folds.leave_one_out and len(split.folds) > limit:
        raise InputError(
            f"loo makes {len(split.folds):,} folds, and the limit for {name} is {limit:,}. "
            "Give a number of folds.",
            "cv.folds",
        )


def _check_parameters(study: Study, name: str, split: Split) -> None:
    if study.models[name].params or study.models[name].estimator:
        from foldwise.fitting.task import Task  # scikit-learn takes a second to import

        Task(study, name, split).candidates  # noqa: B018 (listing them checks them)


def _check_new_rows(path: Path, study: Study, recipes: list[Recipe], split: Split) -> None:
    """Only columns that every model needs can be required before the winner is known."""
    needed = set.intersection(*(set(recipe.sources) for recipe in recipes))
    with concerning("predict"):
        read_new_rows(path, split.schema.select(needed), study.data)
