"""Compile the forest kernel into numba's cache, so that the first study does not wait for it."""

import numpy as np

from foldwise.search.forest import sweep

if __name__ == "__main__":
    rows = np.arange(8.0).reshape(4, 2)
    sweep([{"n_estimators": 1}], rows, rows[:, 0], rows, seed=0)
