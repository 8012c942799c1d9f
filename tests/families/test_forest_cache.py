import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import foldwise.families.forest.kernel

PREDICT = """
import sys
import numpy as np
from foldwise.families.forest.kernel import sweep
assert "numba" not in sys.modules
x = np.float32([[0], [1]])
print(sweep([{"bootstrap": False}], x, np.array([3.0, 7.0]), x, 0))
"""


@pytest.fixture
def install(tmp_path):
    """A copy of the package that takes no cache. A file in the way stops even the root user."""
    forest = tmp_path / "foldwise" / "families" / "forest" / "kernel"
    source = Path(foldwise.families.forest.kernel.__file__).parent
    shutil.copytree(source, forest, ignore=shutil.ignore_patterns("__pycache__"))
    for blank in (forest / "__pycache__", *(f / "__init__.py" for f in forest.parents[:3])):
        blank.touch()
    return tmp_path


def run(code, install, home):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_DEBUG_CACHE": "1"}
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=install, env=environment, text=True)


def test_a_read_only_install_caches_in_the_home_folder(install):
    home = install / "home"
    first, second = run(PREDICT, install, home), run(PREDICT, install, home)
    assert f"data saved to '{home}" in first and "[[3. 7.]]" in first
    assert "data loaded" in second and "data saved" not in second and "[[3. 7.]]" in second


def test_it_runs_with_nowhere_to_cache(install):
    (install / "home").touch()
    assert run(PREDICT, install, install / "home") == "[[3. 7.]]\n"


def test_an_edit_to_any_kernel_file_renames_the_cache(install):
    code = (
        "from foldwise.families.forest.kernel.compiling import _fingerprint; print(_fingerprint())"
    )
    before = run(code, install, install)
    with (install / "foldwise/families/forest/kernel/orders.py").open("a") as source:
        source.write("# edited\n")
    assert run(code, install, install) != before
