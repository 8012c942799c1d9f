"""Where a user's own estimator is looked for."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def importing_from(*folders: Path) -> Iterator[None]:
    """Allow imports from these folders, behind every installed package."""
    added = [name for name in dict.fromkeys(map(str, folders)) if name not in sys.path]
    sys.path += added
    try:
        yield
    finally:
        sys.path[:] = [name for name in sys.path if name not in added]
