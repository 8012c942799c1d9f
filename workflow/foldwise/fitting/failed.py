"""What is saved in place of a model that could not be fitted."""

from typing import Any, NoReturn

from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.pipeline import Pipeline

from foldwise.errors import InputError


class Failed(RegressorMixin, BaseEstimator):
    def __init__(self, reason: str) -> None:
        self.reason = reason

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def predict(self, *_: Any) -> NoReturn:
        raise InputError(f"this model failed. {self.reason}")

    fit = predict


def failed_pipeline(reason: str) -> Pipeline:
    return Pipeline([("model", Failed(reason))])
