import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

# Read once, so that tests which clear the variable for a run still find their data.
MIRROR = os.environ.get("FOLDWISE_MIRROR")


@pytest.fixture(scope="session")
def mirror():
    if not MIRROR or not Path(MIRROR).is_dir():
        pytest.skip("needs public data: set FOLDWISE_MIRROR to a folder that holds it")
    return Path(MIRROR).resolve()
