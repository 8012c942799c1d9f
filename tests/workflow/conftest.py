"""A user's folder, in which the tests run real Snakemake."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import chdir, contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from tests.workflow import forked

from foldwise.config.loading import load_config
from foldwise.steps.job import Job
from foldwise.steps.performing import perform, perform_until
from foldwise.steps.workspace import Workspace

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
SOURCES = ("Snakefile", "pyproject.toml", "environment.yml", "README.md", "LICENSE")
SOURCE_FOLDERS = ("workflow", "profiles", "config")
TIMEOUT_SECONDS = 600

OWN_MODELS = '''
import signal
import threading
import time
from pathlib import Path

from sklearn.linear_model import Ridge


class Own(Ridge):
    pass


class Held(Ridge):
    """Waits for as long as the file `hold` exists."""

    def fit(self, x, y):
        while Path("hold").exists():
            Path("held").touch()
            time.sleep(0.05)
        return super().fit(x, y)


class Broken(Ridge):
    def fit(self, x, y):
        raise RuntimeError("out of order")


class Crashing(Ridge):
    def fit(self, x, y):
        signal.raise_signal(signal.SIGSEGV)


class Hungry(Ridge):
    def fit(self, x, y):
        if Path("hold").exists():
            raise MemoryError
        return super().fit(x, y)


class Large(Ridge):
    def fit(self, x, y):
        self.ballast_ = bytes(500_000)
        return super().fit(x, y)


class Unsavable(Ridge):
    def fit(self, x, y):
        self.lock_ = threading.Lock()
        return super().fit(x, y)
'''


def houses():
    random = np.random.RandomState(0)
    table = pd.DataFrame(
        {
            "size": random.uniform(30, 99, 60).round(1),
            "age": random.randint(1, 50, 60),
            "town": random.choice(["Ayr", "Bath", "Cork"], 60),
        }
    )
    price = 3 * table["size"] - table["age"] + 20 * table["town"].eq("Bath")
    return table.assign(price=(price + random.normal(100, 5, 60)).round(1))


class Project:
    """`config` is written to config.yaml at each run. `home` is the workflow's checkout."""

    def __init__(self, folder):
        self.folder, self.home, self.env = folder, ROOT, {}
        self.study = {
            "data": "houses.csv",
            "target": "price",
            "cv": {"folds": 3},
            "models": {"ols": {"degree": 1}, "lasso": {"alpha": [0.1, 1]}, "blend": {}},
        }
        self.config = {"studies": {"houses": self.study}}
        self.results = folder / "results" / "houses"
        if not folder.exists():
            folder.mkdir()
            houses().to_csv(folder / "houses.csv", index=False)
            (folder / "own_models.py").write_text(OWN_MODELS)

    def copy(self, folder):
        return Project(shutil.copytree(self.folder, folder))

    def copy_of_the_workflow(self):
        self.home = self.folder.parent / "checkout"
        for name in SOURCE_FOLDERS:
            shutil.copytree(ROOT / name, self.home / name)
        for name in SOURCES:
            shutil.copy2(ROOT / name, self.home)
        return self.home

    @property
    def environment(self):
        env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | self.env
        return {name: value for name, value in env.items() if name != "FOLDWISE_MIRROR"}

    @contextmanager
    def started(self, *command, **options):
        heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.default_int_handler)
        usual = {"cwd": self.folder, "stderr": subprocess.STDOUT, "preexec_fn": heed_ctrl_c}
        options = usual | options
        with subprocess.Popen(
            list(map(str, command)),
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **options,
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def call(self, *command, fails=False, **options):
        if command[0] == "snakemake" and not options and not self.env:
            arguments = list(map(str, command[1:]))
            code, output = forked.snakemake(
                arguments, self.folder, self.environment, TIMEOUT_SECONDS
            )
            assert code is not None and bool(code) == fails, output
            return output
        with self.started(*command, **options) as process:
            output, errors = process.communicate(timeout=TIMEOUT_SECONDS)
        assert bool(process.returncode) == fails, output + (errors or "")
        return output

    def snakemake(self, *arguments, **options):
        return self.call(*self.bare_command, *arguments, **options)

    @property
    def bare_command(self):
        return "snakemake", "--snakefile", self.home / "Snakefile"

    def command(self, *flags, whole=False, cores=2, text=None):
        """Build each study's leaderboard, or with `whole` everything."""
        text = text or yaml.safe_dump(self.config, sort_keys=False)
        (self.folder / "config.yaml").write_text(text)
        boards = [f"results/{name}/tables/leaderboard.csv" for name in self.config["studies"]]
        flags = (*flags, "--cores", cores) if cores else flags
        return *self.bare_command, *([] if whole else boards), "--configfile", "config.yaml", *flags

    def run(self, *flags, whole=False, cores=2, text=None, **options):
        return self.call(*self.command(*flags, whole=whole, cores=cores, text=text), **options)

    def dates(self, pattern="**/*"):
        results = self.folder / "results"
        files = filter(Path.is_file, results.glob(pattern))
        return {path.relative_to(results).as_posix(): path.stat().st_mtime_ns for path in files}

    def rewritten(self, *flags, **options):
        """Run, and name the files under results/ that were written."""
        before = self.dates()
        self.run(*flags, **options)
        return {name for name, date in self.dates().items() if before.get(name) != date}

    def refitted(self, *flags, **options):
        """Run, and name the models that were fitted."""
        paths = map(Path, self.rewritten(*flags, **options))
        return {path.parent.name for path in paths if path.name == "model.joblib"}

    def tables(self):
        results = self.folder / "results"
        return {path.relative_to(results): path.read_bytes() for path in results.glob("*/*/*.csv")}

    def table(self, name, study="houses"):
        return pd.read_csv(self.folder / "results" / study / "tables" / f"{name}.csv")

    def assert_same_tables(self, other):
        theirs, mine = other.tables(), self.tables()
        assert theirs
        assert {name: mine.get(name) for name in theirs} == theirs

    def assert_as_a_clean_run(self, whole=False):
        """The clean run does the same steps in this process, which takes a fraction of the time."""
        products = shutil.ignore_patterns("results", "resources", ".snakemake")
        clean = Project(shutil.copytree(self.folder, self.folder.parent / "clean", ignore=products))
        with chdir(clean.folder):
            config = load_config(self.config)
            for name, study in config.studies.items():
                workspace = Workspace.under(Path(), name, study, config.mirror_folder)
                if not study.data.path:
                    perform(Job(workspace, "fetch"))
                perform_until(workspace, "report" if whole else "cross_validate")
        self.assert_same_tables(clean)
        return clean

    def wait_for(self, *names, process):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not all((self.folder / name).exists() for name in names):
            assert process.poll() is None, process.stdout.read()
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def pretend_upgrade(self, library, version="99.0"):
        """Metadata that comes earlier on the path than the installed library's."""
        record = self.folder.parent / "upgrade" / f"{library}-{version}.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {library}\nVersion: {version}\n")
        paths = [str(record.parent), os.environ.get("PYTHONPATH")]
        self.env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


def pytest_collection_modifyitems(items):
    """The Slurm tests mostly wait, so they start first and others run beside them."""
    items.sort(key=lambda item: item.path.name != "test_slurm.py")


@pytest.fixture
def new(tmp_path):
    """A folder with a table, in which nothing has run."""
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    """A finished study, never to be changed."""
    project = Project(tmp_path_factory.mktemp("original") / "project")
    project.output = project.run(whole=True)
    return project


@pytest.fixture
def done(original, tmp_path):
    """A copy of the finished study."""
    return original.copy(tmp_path / "project")
