"""Any scikit-learn compatible regressor, on standardized columns."""

import pickle
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from sklearn.base import clone, is_classifier

from foldwise.config.estimators import importing_from
from foldwise.errors import InputError
from foldwise.features.preparation import Preparation
from foldwise.search.family import Family, own_params
from foldwise.search.problem import Params, Problem
from foldwise.search.search import reason_for

METHODS = ("fit", "predict", "get_params", "set_params")


class Custom(Family):
    def estimator(self, params: Params, seed: int) -> Any:
        estimator = clone(self._template)
        own = estimator.get_params()
        unseeded = (name for name in own if name.endswith("random_state") and own[name] is None)
        seeded = dict.fromkeys(unseeded, seed)
        if "random_state" in own and not self.settings.is_object:
            seeded["random_state"] = seed
        degree = {"degree": params["degree"]} if self._takes_degree(params) else {}
        return estimator.set_params(**seeded | own_params(params) | degree)

    def default_scales(self, problem: Problem) -> list[Params]:
        return [{}]  # the estimator is the user's own choice, with its loss

    def in_time(self, problem: Problem) -> Params:
        return {}

    def preparation(self, params: Params) -> Preparation:
        return super().preparation(params | {"degree": 1} if self._takes_degree(params) else params)

    def _takes_degree(self, params: Params) -> bool:
        """`degree` is the estimator's if it has one, unless it is for an unused kernel."""
        own = self._template.get_params()
        kernel = str(params.get("kernel", own.get("kernel", "poly")))
        return "degree" in params.keys() & own.keys() and kernel.startswith("poly")

    @cached_property
    def _template(self) -> Any:
        name, pickled = str(self.settings.estimator).partition("#")[0], self.settings.pickled
        try:
            with importing_from(Path.cwd()):  # a user's module may lie beside their data
                found = pickle.loads(pickled) if pickled else resolve_name(name)
            usable = all(hasattr(found, method) for method in METHODS)
            if usable:
                template = clone(found() if isinstance(found, type) else found)
                usable = not is_classifier(template)
        except Exception as error:  # importing a user's module may raise anything
            raise InputError(f"cannot load {name}. {reason_for(error)}", "estimator") from None
        if not usable:
            raise InputError(f"{name} is not a scikit-learn regressor.", "estimator")
        return template


FAMILY = Custom
