"""The docs' commands and configs run, and their tables match the code."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import jsonschema
import pandas as pd
import pytest
import yaml
from tests.studies import ROOT, houses, run_on

from foldwise.config import catalog, settings, source
from foldwise.config.json_schema import config_schema
from foldwise.config.loading import Config, load_config
from foldwise.store.outputs import TABLES

PAGES = [ROOT / "README.md", ROOT / "config" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), flags=re.M | re.S)


def configs():
    texts = [text for page in PAGES for language, text in blocks(page) if language == "yaml"]
    texts += [path.read_text() for path in sorted(ROOT.glob("config/**/*.yaml"))]
    loaded = map(yaml.safe_load, texts)
    return [config for config in loaded if config.keys() & {"studies", "data"}]


@pytest.mark.parametrize("config", configs())
def test_every_config_is_valid_and_fits_the_schema(config):
    assert load_config(config).studies
    jsonschema.validate(config, json.loads(config_schema()))


def test_the_schema_is_current_and_refuses_a_misspelled_key():
    assert (ROOT / "workflow/schemas/config.schema.json").read_text() == config_schema()
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(
            {"data": "a.csv", "target": "y", "splt": {}}, json.loads(config_schema())
        )


def test_the_tutorial_runs_through_to_predictions(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    steps = [*blocks("docs/tutorial.md"), *blocks("docs/predicting.md"), *blocks("docs/python.md")]
    printed = ""
    for language, text in steps:
        if language == "yaml":
            (tmp_path / text.splitlines()[0].removeprefix("# ")).write_text(text)
            continue
        command = [sys.executable if language == "python" else "sh", "-c", text]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        printed += done.stdout
    assert re.search("Question: .*street_id", printed)
    assert re.search("Audit: 'id'", printed)
    predicted = pd.read_csv(tmp_path / "predicted.csv")
    assert predicted.equals(pd.read_csv(tmp_path / "results/houses/predictions/new_houses.csv"))
    handed = pd.read_csv(tmp_path / "handed_over.csv")
    assert handed["upper"].tolist() == pytest.approx(predicted["upper"].tolist())
    assert predicted["prediction"].between(predicted["lower"], predicted["upper"]).all()
    assert (predicted["prediction"] / predicted["area"]).between(2000, 4500).all()


def test_a_family_takes_one_file_and_one_line(monkeypatch):
    module = ModuleType("foldwise.families.neighbours")
    exec(dict(blocks("docs/architecture.md"))["python"], module.__dict__)
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setitem(catalog.FAMILIES, "neighbours", catalog.Listing(tier=3))
    run = run_on(houses(), models=["neighbours"])
    assert run.summary["winner"] == "neighbours"
    assert len(run.rows("complexity", "neighbours")) == 4


def test_every_key_is_in_the_config_reference():
    text = (ROOT / "config" / "README.md").read_text()
    sections = [Config, settings.Study, settings.Features, settings.Model, source.Source]
    keys = [key for section in sections for key in section.model_fields]
    keys += [f"split.{key}" for key in settings.SplitSettings.model_fields]
    keys += [f"final.{key}" for key in settings.Final.model_fields]
    keys += [f"cv.{key}" for key in settings.CrossValidation.model_fields]
    assert [key for key in [*keys, *catalog.FAMILIES] if f"`{key}`" not in text] == []


def test_every_table_is_described_with_its_columns():
    text = (ROOT / "docs" / "outputs.md").read_text()
    described = dict(re.findall(r"^\| `(\w+)\.csv` \| `([\w ]+)`", text, flags=re.M))
    assert described == {
        name: columns for rule in TABLES.values() for name, columns in rule.items()
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), flags=re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
