"""Any scikit-learn compatible regressor, on standardized columns."""

from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from sklearn.base import is_classifier

from foldwise.features.preparation import Preparation
from foldwise.search.family import Family, own_params
from foldwise.search.problem import Params
from foldwise.search.search import reason_for
from foldwise.study.errors import InputError
from foldwise.study.modules import admit_modules


class Custom(Family):
    def estimator(self, params: Params, seed: int) -> Any:
        estimator = self._kind()
        seeded = {"random_state": seed} if "random_state" in estimator.get_params() else {}
        degree = {"degree": params["degree"]} if self._takes_degree(params) else {}
        return estimator.set_params(**seeded | own_params(params) | degree)

    def preparation(self, params: Params) -> Preparation:
        return super().preparation(params | {"degree": 1} if self._takes_degree(params) else params)

    def _takes_degree(self, params: Params) -> bool:
        """`degree` is the estimator's if it has one, unless it is for an unused kernel."""
        own = self._kind().get_params()
        kernel = str(params.get("kernel", own.get("kernel", "poly")))
        return "degree" in params.keys() & own.keys() and kernel.startswith("poly")

    @cached_property
    def _kind(self) -> type:
        name = str(self.settings.estimator)
        admit_modules(Path.cwd())  # a user's module may lie beside their data
        try:
            kind = resolve_name(name)
            methods = ("fit", "predict", "get_params", "set_params")
            usable = isinstance(kind, type) and all(hasattr(kind, method) for method in methods)
            usable = usable and not is_classifier(kind())
        except Exception as error:  # importing a user's module may raise anything
            raise InputError(f"cannot load {name}. {reason_for(error)}", "estimator") from None
        if not usable:
            raise InputError(f"{name} is not a scikit-learn regressor class.", "estimator")
        return kind


FAMILY = Custom
