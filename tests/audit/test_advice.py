"""Every config line that the audit offers is pasted into the study, which must then run."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from benchmarks.public import SETTINGS
from hypothesis import given
from hypothesis import strategies as st
from tests.splitting.test_closeness import noise, sites, with_copies
from tests.studies import houses, run_on, run_study

from foldwise.config.lines import WRITTEN, nested, written
from foldwise.config.settings import Study
from foldwise.evaluation.first_look import first_look

MODELS = {"ridge": {"alpha": 1}}


def audit_of(run):
    return first_look(run.study, run.split)["audit"]


def alternatives(message):
    lines = (
        f"{line[2]}\n" + "---\n" * (message[line.end() :][:7] != " with `")
        for line in re.finditer(WRITTEN, message)
    )
    return filter(None, yaml.safe_load_all("".join(lines)))


def follow_all_advice(start):
    """The kinds that offered any. Each alternative must end its finding."""
    kinds = set()
    for finding in audit_of(start({})).itertuples():
        offered = list(alternatives(finding.message))
        assert offered or not finding.question
        for lines in offered:
            run = start(lines)
            left = audit_of(run).query("kind == @finding.kind and column == @finding.column")
            assert not left["question"].any() or finding.kind == "typed", lines
            assert finding.message not in left["message"].tolist(), lines
            assert "settled" in lines or not run.summary["failed"], lines
            kinds.add(finding.kind)
    return kinds


@pytest.mark.parametrize(
    ("file", "settings", "kinds"),
    [
        ("field/walmart.csv", {}, {"group", "time"}),
        ("field/walmart.csv", {"split": {"time": "Date"}}, {"group"}),
        ("field/psid_wages.csv", {}, {"group", "time", "identifier"}),
        ("field/walmart.csv", {"split": {"time": "Date", "horizon": 13}}, {"group"}),
        ("field/nhis_income.csv", {}, {"weight"}),
        ("field/used_cars_india.csv", {}, {"time", "typed"}),
        ("wild/ames_kaggle_train.csv", {}, {"identifier"}),
        ("wild/bike_hour.csv", {"features": {"drop": "atemp"}}, {"leak", "time", "identifier"}),
        ("wild/parkinsons_updrs.data", {"features": {}}, {"leak", "group"}),
    ],
)
def test_on_public_tables(mirror, file, settings, kinds):
    settings = SETTINGS[file] | {"data": str(mirror / file), "models": MODELS} | settings
    assert (
        follow_all_advice(lambda lines: run_study(Study.model_validate(settings | lines))) >= kinds
    )


def troubled_tables():
    random, plain = np.random.RandomState(0), houses()
    yield "near", sites(random, 25, 20)[0], {}
    yield (
        "duplicates",
        with_copies(noise(random, 99, 4), np.arange(99), 1e-3, ["x0"], random)[0],
        {},
    )
    yield "identifier", plain.assign(cores=plain.index, y=plain["y"] + plain.index), {}
    yield "typed", plain.assign(a=plain["a"].astype(str).mask(plain["a"] < 2, "<2")), {}
    yield "labels", plain.assign(kind=plain["kind"].replace("loft", "NA")), {}
    yield "marker", plain.assign(a=plain["a"].mask(plain.index % 9 == 0, -999)), {}
    yield "wild", plain.assign(b=plain["b"].mask(plain.index == 7, 900.5)), {}
    odd = plain.assign(y=plain["y"].mask(plain.index == 7, 1e5)).rename(columns={"y": "net: $"})
    yield "wild", odd, {"target": "net: $", "where": "a > 1 or b > 1", "settled": "time"}
    held = run_on(plain).split.test.index[0]
    yield "bounds", plain.assign(y=plain["y"].mask(plain.index == held, -1)), {}
    yield "leak", plain[["a", "b"]].assign(y=plain["a"] + plain["b"]), {}
    years = plain.assign(year=2020 + plain.index % 3, y=plain["y"] + 9 * (plain.index % 3))
    yield "time", years.assign(g=plain.index // 9), {"split": {"group": "g"}}
    yield "time", years, {"cv": {"folds": 5, "repeats": 2}}


@pytest.mark.parametrize(("kind", "frame", "settings"), list(troubled_tables()))
def test_on_the_kinds_that_public_tables_lack(kind, frame, settings):
    assert kind in follow_all_advice(lambda lines: run_on(frame, models=MODELS, **settings | lines))


def test_keeping_an_identifier_keeps_the_other_columns():
    run = run_on(houses().assign(id=range(200)), models=MODELS, **{"features.keep": ["id"]})
    assert run.record("ridge").features == ["a", "b", "kind", "id"]


def test_a_question_says_what_is_at_stake():
    effect = np.random.RandomState(1).normal(0, 5, 40)[np.arange(400) % 40]
    frame = houses(400, noise=1).assign(
        patient=[f"p{at % 40}" for at in range(400)], y=lambda rows: rows["y"] + effect
    )
    [message] = audit_of(run_on(frame)).query("question")["message"]
    assert 2 < float(re.search(r"for new subjects, .* is (\S+) times", message)[1]) < 6


@pytest.mark.parametrize("rows", [40, 150, 600])
def test_independent_rows_raise_no_question(rows):
    for seed in range(5):
        frame = houses(rows, seed, noise=2).assign(patient=np.arange(rows) % (rows // 5))
        frame["date"] = pd.date_range("2020-01-01", periods=rows)
        findings = audit_of(run_on(frame))
        assert {"group", "time"} <= set(findings["kind"])
        assert not findings["question"].any()


@pytest.mark.parametrize(
    ("answer", "message"), [("leak", "leak:COLUMN"), ("grup", "Did you mean 'group'")]
)
def test_an_answer_must_name_a_question(answer, message):
    with pytest.raises(ValueError, match=message):
        run_on(houses(), settled=[answer])


@given(st.text(min_size=1))
def test_any_name_survives_a_config_line(name):
    line = written({"features.drop": [name]}).strip("`")
    assert nested({"features": {"drop": "a"}} | yaml.safe_load(line)) == {
        "features": {"drop": ["a", name]}
    }


def test_only_an_identifier_that_tracks_the_target_is_a_question():
    frame = houses().assign(cores=range(200))
    for shift, asked in ((0, False), (1, True)):
        findings = audit_of(run_on(frame.assign(y=frame["y"] + shift * frame["cores"])))
        assert findings.query("kind == 'identifier'")["question"].tolist() == [asked]
