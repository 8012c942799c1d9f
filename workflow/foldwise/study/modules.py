"""Where a user's own estimator is looked for."""

import sys
from pathlib import Path


def admit_modules(folder: Path) -> None:
    """Allow imports from this folder, behind every installed package."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
