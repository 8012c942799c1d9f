"""One regression tree."""

from typing import Any, ClassVar

from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeRegressor

from foldwise.families.bases.branches import top_levels
from foldwise.families.forest.swept import SweptTrees
from foldwise.search.family import Tables, own_params
from foldwise.search.problem import Params, Problem


class Tree(SweptTrees):
    as_forest: ClassVar = {"n_estimators": 1, "bootstrap": False}

    def estimator(self, params: Params, seed: int) -> Any:
        return DecisionTreeRegressor(**{"random_state": seed} | own_params(params))

    def default_search(self, problem: Problem) -> list[Params]:
        leaves = [leaf for leaf in (1, 2, 4, 8, 16, 32, 64, 128, 256) if leaf <= problem.rows / 3]
        return [{"min_samples_leaf": leaf} for leaf in leaves]

    def describe(self, fitted: Pipeline, params: Params, problem: Problem) -> Tables:
        return {"tree_nodes": top_levels(fitted, problem)}


FAMILY = Tree
