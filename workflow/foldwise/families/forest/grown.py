"""scikit-learn's random forest, with its trees grown by the kernel, many times as fast."""

from copy import copy
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.ensemble import RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from foldwise.splitting.weights import Weights

LEAF, NO_TEST = -1, -2  # scikit-learn's marks for a leaf's children, and for its cut


class GrownForest(RandomForestRegressor):
    """For parameters that the kernel covers. Only fitting it needs numba."""

    def fit(self, x: np.ndarray, y: Any, sample_weight: Weights = None) -> Self:
        from foldwise.families.forest.kernel.recording import grow

        params = self.get_params()
        stump = DecisionTreeRegressor(**{name: params[name] for name in self.estimator_params})
        self.estimator_ = stump.fit(x[:2], np.zeros(len(x[:2])))
        self.n_features_in_, self.n_outputs_ = x.shape[1], 1
        trees = grow(params, x, np.asarray(y), sample_weight, effective_n_jobs(self.n_jobs))
        self.estimators_ = [_with_nodes(stump, nodes) for nodes in trees]
        return self


def _with_nodes(
    stump: DecisionTreeRegressor, grown: dict[str, np.ndarray]
) -> DecisionTreeRegressor:
    """A tree takes its nodes as it does when it is unpickled."""
    kind, arguments, state = stump.tree_.__reduce__()
    leaves = grown["column"] < 0
    nodes = np.zeros(len(leaves), state["nodes"].dtype)
    nodes["left_child"] = np.where(leaves, LEAF, grown["left"])
    nodes["right_child"] = np.where(leaves, LEAF, grown["right"])
    nodes["feature"] = np.where(leaves, NO_TEST, grown["column"])
    nodes["threshold"] = np.where(leaves, NO_TEST, grown["threshold"])
    nodes["impurity"], nodes["n_node_samples"] = grown["variance"], grown["size"]
    nodes["weighted_n_node_samples"] = grown["weight"]
    shape = {"max_depth": int(grown["depth"].max()), "node_count": len(nodes)}
    tree = copy(stump)
    tree.tree_ = kind(*arguments)
    tree.tree_.__setstate__(shape | {"nodes": nodes, "values": grown["mean"].reshape(-1, 1, 1)})
    return tree
