"""Each step's slice of the settings: what can change its result, and no more."""

from typing import Any

from foldwise.config.catalog import FAMILIES
from foldwise.config.expression import Expression
from foldwise.config.settings import Features, Study
from foldwise.sources.location import file_sha256
from foldwise.steps.code import digest, provider_digest
from foldwise.store.versions import library_versions, version_of


def of_split(study: Study, _: str) -> Any:
    settings = study.model_dump(
        exclude={"features", "models", "predict", "interval", "final", "settled"}
    )
    settings["data"]["path"] = settings["data"]["sha256"] = None  # only the content matters
    return settings, library_versions()


def of_model(study: Study, name: str) -> Any:
    model = study.models[name]
    features = not model.is_floor and _meaning(study.features_of(name))
    provider = model.estimator and not model.pickled and provider_digest(model.estimator)
    own = model.model_dump(exclude={"features"})
    return own, FAMILIES[model.family], features, provider


def of_audit(study: Study, _: str) -> Any:
    features = dict.fromkeys(digest(_meaning(one)) for one in study.features_in_use)
    return list(features), study.settled, of_drawing(study, _)


def of_summary(study: Study, _: str) -> Any:
    return study.model_dump(exclude={"predict"}), list(study.models)


def of_drawing(study: Study, _: str) -> Any:
    return version_of("matplotlib")


def of_new_rows(study: Study, stem: str) -> Any:
    path = study.files_to_predict[stem]
    return file_sha256(path) if path.is_file() else None


def _meaning(features: Features) -> Any:
    """The order of `derive` matters only where a formula names a column that is derived above."""
    names = [name.casefold() for name in features.derive]
    builds_on = {
        name: sorted({column.casefold() for column in Expression(formula).columns} & {*names[:at]})
        for at, (name, formula) in enumerate(features.derive.items())
    }
    return features.model_dump(), builds_on
