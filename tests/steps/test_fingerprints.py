import ast
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.config import catalog
from foldwise.config.settings import Study
from foldwise.steps.code import PACKAGE, SCRIPTS, source_files
from foldwise.steps.fingerprints import jobs_of
from foldwise.steps.listing import all_steps
from foldwise.steps.workspace import Workspace

BASE = {"data": "houses.csv", "target": "price"}
MODELS = {
    "ols": {"degree": [1, 2], "features": {"drop": "age", "derive": {"a": "x + 1", "b": "x * 2"}}},
    "lasso": {"alpha": {"from": 0.1, "to": 1, "steps": 3}, "degree": 2},
    "blend": {},
}


def of(**settings):
    study = Study.model_validate(BASE | {"models": MODELS} | settings)
    jobs = jobs_of(Workspace.under(Path(), "houses", study))
    return {name: job.fingerprint for name, job in jobs.items()}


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


def test_a_new_line_in_the_catalog_changes_no_job(monkeypatch):
    before = of()
    monkeypatch.setitem(catalog.FAMILIES, "neighbours", catalog.Listing(tier=3))
    assert of() == before
    assert not steps_that_run("config/catalog.py")


def steps_that_run(file):
    steps = all_steps()
    return {
        one.name for one in steps if str(PACKAGE / file) in source_files(one.script, one.modules)
    }


@pytest.mark.parametrize(
    ("file", "steps"),
    [
        ("audit/leaks.py", "audit"),
        ("families/lasso.py", "fit_lasso"),
        ("families/forest/family.py", "fit_forest"),
        ("families/forest/kernel/orders.py", "fit_tree fit_forest"),
        ("families/boosting/styles.py", "fit_boosting"),
        ("report/templates/report.css", "report"),
        ("report/figures/canvas.py", "audit explain figures"),
        ("running/progress.py", ""),
        ("steps/listing.py", ""),
    ],
)
def test_a_file_counts_for_the_steps_that_import_it(file, steps):
    assert (PACKAGE / file).is_file()
    assert steps_that_run(file) == set(steps.split())


@pytest.mark.parametrize("file", ["features/scaling.py", "search/search.py", "config/metrics.py"])
def test_shared_code_counts_for_every_fit(file):
    assert steps_that_run(file) >= {f"fit_{family}" for family in catalog.FAMILIES}


def test_the_words_that_mark_identifiers_count_for_the_split():
    assert "split" in steps_that_run("audit/names.py")


def test_every_import_has_the_form_that_the_digests_follow():
    for path in [*PACKAGE.rglob("*.py"), *SCRIPTS.glob("*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                assert not [one for one in node.names if one.name.startswith("foldwise.")], path
            assert not getattr(node, "level", 0), path
