import shutil
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from foldwise.jobs.fingerprints import WORKFLOW, fingerprints
from foldwise.study.settings import Study

BASE = {"data": "houses.csv", "target": "price"}
MODELS = {
    "ols": {"degree": [1, 2], "features": {"drop": "age", "derive": {"a": "x + 1", "b": "x * 2"}}},
    "lasso": {"alpha": {"from": 0.1, "to": 1, "steps": 3}, "degree": 2},
    "blend": {},
}
# They decide when and where jobs run, and not what a job writes.
WITHOUT_EFFECT = {"__init__.py", "cli.py", "starter.yaml", "fetch.py"} | {
    f"{name}.py"
    for name in [
        "announce", "check", "context", "fetching", "fingerprints", "patterns", "places", "plan",
        "receipts", "resources", "warm_up",
    ]
}  # fmt: skip
FILES_READ = """
from foldwise.jobs import fingerprints
from foldwise.study.settings import Study

fingerprints.file_sha256 = print
fingerprints.fingerprints(Study(data="houses.csv", target="price"))
"""


def of(**settings):
    return fingerprints(Study.model_validate(BASE | {"models": MODELS} | settings))


def changed(**settings):
    before = of()
    return {job for job, digest in of(**settings).items() if before.get(job) != digest}


def shuffled(value, random):
    if not isinstance(value, dict):
        return value
    return {key: shuffled(value[key], random) for key in random.sample(list(value), len(value))}


@given(st.randoms())
def test_the_order_of_keys_changes_nothing(random):
    assert not changed(models=shuffled(MODELS, random))


def test_the_order_of_formulas_counts_where_one_builds_on_another():
    first, second = {"x": "x + 1", "z": "x * 2"}, {"z": "x * 2", "x": "x + 1"}
    assert (
        of(features={"derive": first})["fit-lasso"] != of(features={"derive": second})["fit-lasso"]
    )


def test_a_whole_number_is_not_a_fraction():
    one, all_of_them = (of(models={"forest": {"max_features": value}}) for value in (1, 1.0))
    assert one["fit-forest"] != all_of_them["fit-forest"]


def test_a_renamed_data_file_refits_nothing():
    assert not [job for job in changed(data="moved/other.csv") if job.startswith(("fit", "split"))]


def test_the_way_a_file_is_read_changes_every_job():
    assert changed(data={"path": "houses.csv", "missing": [-1]}) == set(of())


def test_the_audit_follows_the_features_that_models_use():
    assert "audit" not in changed(models=MODELS | {"ridge": {}})
    assert "audit" in changed(models={"ols": MODELS["ols"]})


def test_every_file_that_can_change_a_result_is_in_a_fingerprint(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    home = shutil.copytree(WORKFLOW, tmp_path / "workflow", ignore=ignored)
    command = [sys.executable, "-B", "-c", FILES_READ]
    read = subprocess.check_output(command, cwd=home, text=True).splitlines()
    files = [path for name in ("foldwise", "scripts") for path in (home / name).rglob("*.*")]
    assert {path.name for path in files if str(path) not in read} <= WITHOUT_EFFECT
