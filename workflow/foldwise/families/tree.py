"""One regression tree."""

from typing import Any, ClassVar

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeRegressor

from foldwise.families.forest.swept import SweptTrees
from foldwise.search.family import Tables, own_params
from foldwise.search.problem import Params, Problem

DRAWN_LEVELS = 3


class Tree(SweptTrees):
    as_forest: ClassVar = {"n_estimators": 1, "bootstrap": False}

    def estimator(self, params: Params, seed: int) -> Any:
        return DecisionTreeRegressor(**{"random_state": seed} | own_params(params))

    def default_search(self, problem: Problem) -> list[Params]:
        leaves = [leaf for leaf in (1, 2, 4, 8, 16, 32, 64, 128, 256) if leaf <= problem.rows / 3]
        return [{"min_samples_leaf": leaf} for leaf in leaves]

    def describe(self, fitted: Pipeline, params: Params, problem: Problem) -> Tables:
        """The top levels. A node's children are 2n (where the test holds) and 2n + 1."""
        tree, scaler = fitted["model"].tree_, fitted["scale"]
        names = fitted["encode"].get_feature_names_out()
        if "components" in fitted.named_steps:
            names = [f"component{at + 1}" for at in range(fitted["components"].axes_.shape[1])]
        if "expand" in fitted.named_steps:
            names = fitted["expand"].get_feature_names_out(names)
        rows, waiting = [], [(1, 0)]
        for number, node in waiting:
            value = problem.scale.back(tree.value[node, 0, 0])
            row: Params = {
                "node": number,
                "rows": int(tree.n_node_samples[node]),
                "value": float(value),
            }
            if tree.children_left[node] >= 0 and number < 2**DRAWN_LEVELS:
                column = tree.feature[node]
                limits = scaler.inverse_transform(np.full(len(names), tree.threshold[node]))
                row |= {"feature": str(names[column]), "at_most": float(limits[column])}
                children = tree.children_left[node], tree.children_right[node]
                waiting += zip((2 * number, 2 * number + 1), children, strict=True)
            rows.append(row)
        return {"tree_nodes": rows}


FAMILY = Tree
