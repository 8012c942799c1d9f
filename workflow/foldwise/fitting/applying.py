"""Apply a saved pipeline to many rows."""

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from foldwise.features.recipe import Recipe
from foldwise.search.threads import predict_in_chunks


def recipes_of(pipeline: Pipeline) -> list[Recipe]:
    if "features" in pipeline.named_steps:
        return [pipeline["features"].func]
    return [recipe for member in pipeline[-1].estimators_ for recipe in recipes_of(member)]


def predict_rows(pipeline: Pipeline, typed: pd.DataFrame, threads: int) -> np.ndarray:
    """As its `predict`. A recipe looks all its labels up, so it gets the rows at once."""
    if "features" in pipeline.named_steps:
        return predict_in_chunks(pipeline[1:], pipeline["features"].func.matrix(typed), threads)
    blend = pipeline[-1]
    members = [predict_rows(member, typed, threads) for member in blend.estimators_]
    return np.average(np.transpose(members), axis=1, weights=blend.weights).clip(*blend.bounds)
