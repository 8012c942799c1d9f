"""The libraries whose version can change a number, or what a pickle means."""

import sys
from functools import cache
from importlib.metadata import version

NUMERIC_LIBRARIES = ("lightgbm", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")

version_of = cache(version)


def library_versions() -> dict[str, str]:
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"python": python} | {library: version_of(library) for library in NUMERIC_LIBRARIES}
