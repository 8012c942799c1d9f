"""The installed command, in a new environment outside the checkout."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest
import yaml

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def as_wheel(project, checkout):
    project.call("uv", "build", "--quiet", "--python", sys.executable, checkout)  # via the sdist
    return next(checkout.glob("dist/*.whl"))


def as_git_url(project, checkout):
    author = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
    (checkout / ".gitignore").write_text((ROOT / ".gitignore").read_text())
    for command in (["init"], ["add", "."], [*author, "commit", "--message", "Copy"]):
        project.call("git", *command, cwd=checkout)
    return f"git+{checkout.as_uri()}"


def installed(project, environment):
    checkout = project.copy_of_the_workflow()
    project.env |= {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}
    project.call("uv", "venv", "--python", sys.executable, environment)
    pinned = "--constraint", ROOT / "requirements.lock"
    project.call(
        "uv", "pip", "install", "--python", environment, *pinned, as_wheel(project, checkout)
    )
    shutil.rmtree(checkout)
    return environment


def test_a_git_url_gives_the_files_of_the_wheel(new, tmp_path):
    checkout = new.copy_of_the_workflow()
    new.call(
        "uv", "pip", "install", "--no-deps", "--target", tmp_path / "git", as_git_url(new, checkout)
    )
    with ZipFile(as_wheel(new, checkout)) as wheel:
        files = {
            name: wheel.read(name) for name in wheel.namelist() if name.startswith("foldwise/")
        }
    assert "foldwise/py.typed" in files
    assert {name: (tmp_path / "git" / name).read_bytes() for name in files} == files


def test_an_installed_foldwise_runs_a_study(new, original, tmp_path):
    foldwise = installed(new, tmp_path / "environment") / "bin" / "foldwise"
    new.env["PATH"] = "/usr/bin:/bin"

    assert new.call(foldwise, "--version") == f"foldwise {PROJECT['version']}\n"
    assert all(word in new.call(foldwise, "--help") for word in ("run", "init", "predict", "refit"))
    new.call(foldwise, "init", "starter")
    plan = new.call(foldwise, "run", "config.yaml", "--dry-run", cwd=new.folder / "starter")
    assert "results/my_study/report.html" in plan
    settings = "--config", "models={ols: {degree: 1}}", "cv={folds: 3}"
    output = new.call(foldwise, "run", "houses.csv", "--target", "price", *settings)
    assert "Report: results/houses/report.html" in output
    scores = [one.table("leaderboard").set_index("model")["cv_rmse"] for one in (new, original)]
    assert scores[0]["ols"] == scores[1]["ols"]
    new.call(foldwise, "refit", "results/houses")
    predicted = new.call(
        foldwise, "predict", "results/houses", "houses.csv", stderr=subprocess.PIPE
    )
    assert predicted.count("\n") == 61


def test_init_leaves_an_existing_config_alone(done):
    before = (done.folder / "config.yaml").read_text()
    assert "exists already" in done.call("foldwise", "init", ".", fails=True)
    assert (done.folder / "config.yaml").read_text() == before


def test_run_asks_for_a_target(new):
    assert "--target COLUMN" in new.call("foldwise", "run", "houses.csv", fails=True)


@pytest.mark.parametrize("column", ["1.50", "No", "[a]", "it's", 'é, "b"'])
def test_run_passes_any_column_name_on_as_it_is(new, column):
    data = new.folder / "houses.csv"
    data.write_text(data.read_text().replace("price", '"' + column.replace('"', '""') + '"'))
    output = new.call("foldwise", "run", "houses.csv", "--target", column, "--dry-run")
    assert "results/houses/report.html" in output


def test_the_conda_environment_has_the_packages_dependencies():
    *conda, from_pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {name.replace("matplotlib-base", "matplotlib") for name in conda + from_pip["pip"]}
    assert listed == {*PROJECT["dependencies"], f"python{PROJECT['requires-python']}", "pip"}
