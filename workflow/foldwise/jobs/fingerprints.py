"""A digest for each job of all that its result depends on: settings, code and libraries.

Each includes the digests of the jobs before it. The data's own hash is kept apart, in the
receipts, since that of a download is not known until it has been fetched.
"""

import hashlib
import json
import sys
from functools import cache
from importlib.machinery import PathFinder
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from foldwise.study.config import file_stem
from foldwise.study.expression import Expression
from foldwise.study.location import file_sha256
from foldwise.study.settings import Features, Study
from foldwise.study.versions import library_versions

PACKAGE = Path(__file__).parents[1]
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parent
SCRIPTS = WORKFLOW / "scripts"
SPLITTING_CODE = ("study/*.py", "data/*.py")
FITTING_CODE = (
    "features/**/*.py",
    "search/**/*.py",
    "families/__init__.py",
    "families/*/**/*.py",
    "fitting/**/*.py",
    "jobs/searching.py",
)
EVALUATING_CODE = ("evaluation/**/*.py", "jobs/conclude.py")


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


@cache
def _code(*patterns: str, root: Path = PACKAGE) -> str:
    files = sorted({path for pattern in patterns for path in root.glob(pattern) if path.is_file()})
    return _digest([file_sha256(path) for path in files if "__pycache__" not in path.parts])


def _script(*names: str) -> str:
    return _code(*(f"{name}.py" for name in names), root=SCRIPTS)


def code_digest() -> str:
    """Of the code that can change a number in the tables."""
    return _code(*SPLITTING_CODE, *FITTING_CODE, "families/*.py", *EVALUATING_CODE)


def fit_job(model: str) -> str:
    return f"fit-{model}"


def fingerprints(study: Study) -> dict[str, str]:
    """By job: a rule's name, `fit-<model>` or `predict-<stem>`."""
    splitting = study.model_dump(include={"data", "target", "where", "split", "cv"})
    splitting["data"]["path"] = splitting["data"]["sha256"] = None  # only the content matters
    split = _digest(splitting, _code(*SPLITTING_CODE), _script("split"), library_versions())
    fits = _fits(study, split)
    evaluating = _code(*EVALUATING_CODE), _script("cross_validate")
    scores = _digest(fits, study.model_dump(exclude={"predict"}), evaluating, code_digest())
    drawing = _code("report/**/*"), version("matplotlib"), _script("audit", "explain", "figures")
    auditing = _code("data/*/**/*.py", "features/**/*.py", *EVALUATING_CODE)
    audit = _digest(split, _features_in_use(study), auditing, drawing)
    figures = _digest(scores, drawing)
    predicting = _code("jobs/stored.py"), _script("predict")
    predictions = {
        f"predict-{file_stem(path)}": _digest(scores, _content(path), predicting)
        for path in study.predict
    }
    return {
        "split": split,
        "audit": audit,
        **{fit_job(name): digest for name, digest in fits.items()},
        "cross_validate": scores,
        "explain": figures,
        "figures": figures,
        "report": _digest(figures, audit, _script("report")),
        **predictions,
    }


def _fits(study: Study, split: str) -> dict[str, str]:
    shared = split, study.target_transform, _code(*FITTING_CODE), _script("fit", "search", "blend")
    fits: dict[str, str] = {}
    for name, model in study.models.items():  # blends come last
        if model.family == "blend":
            own: Any = {member: fits[member] for member in study.blend_members}
        elif model.family == "mean":
            own = None
        else:
            own = model.model_dump(exclude={"features"}), _meaning(study.features_of(name))
        family = _code(f"families/{model.family}.py")
        fits[name] = _digest(shared, family, own, model.estimator and _provider(model.estimator))
    return fits


def _features_in_use(study: Study) -> list[str]:
    fitted = [name for name in study.blend_members if study.models[name].family != "mean"]
    settings = [study.features_of(name) for name in fitted] or [study.features]
    return list(dict.fromkeys(_digest(_meaning(one)) for one in settings))


def _meaning(features: Features) -> Any:
    """The order of `derive` matters only where a formula names a column that is derived above."""
    names = [name.casefold() for name in features.derive]
    builds_on = {
        name: sorted({column.casefold() for column in Expression(formula).columns} & {*names[:at]})
        for at, (name, formula) in enumerate(features.derive.items())
    }
    return features.model_dump(), builds_on


@cache
def _provider(estimator: str) -> str | None:
    """The version of a custom estimator's library, or else the code of the user's own module."""
    top = estimator.replace(":", ".").partition(".")[0]
    if top == "sklearn" or not (spec := PathFinder.find_spec(top, [*sys.path, str(Path.cwd())])):
        return None
    home = Path(spec.origin) if spec.origin else None
    if home and "site-packages" in home.parts:
        try:
            return version(top)
        except PackageNotFoundError:
            pass
    if spec.submodule_search_locations:
        return _code("**/*.py", root=Path(next(iter(spec.submodule_search_locations))))
    return file_sha256(home) if home else None


def _content(path: str) -> str | None:
    file = Path(path).expanduser()
    return file_sha256(file) if file.is_file() else None
