"""One clear message, a non-zero exit, no traceback, and earlier results as they were."""

import re
from contextlib import chdir
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from unittest.mock import Mock, patch

import pytest

from foldwise.errors import exiting_on_faults
from foldwise.running.plan import Plan
from foldwise.running.workers import Workers
from foldwise.steps.performing import perform

BAD_SETTINGS = [
    ({"tagret": "price"}, "studies.houses.tagret: unknown key. Did you mean 'target'?"),
    ({"target": "pryce"}, "Did you mean 'price'?"),
    ({"features": {"drop": "agee"}}, "Did you mean 'age'?"),
    ({"models": {"lasso": {"alpah": 1}}}, "Did you mean 'alpha'?"),
    ({"models": {"lasso": {"alpha": -1}}}, "studies.houses.models.lasso"),
    ({"models": {"own": {"estimator": "own_models.Absent"}}}, "cannot load own_models.Absent"),
    ({"models": {"../../out": {"family": "ols"}}}, "this name becomes a folder"),
    ({"data": "house.csv"}, "no file 'house.csv'. Did you mean 'houses.csv'?"),
    ({"data": "results"}, "results is a folder"),
    ({"data": "results/houses/data/train.parquet"}, "the folder that this study rewrites"),
    ({"data": {"sklearn": "diabetis"}}, "Did you mean 'diabetes'?"),
    ({"data": {"path": "houses.csv", "sha256": "a" * 64}}, "has the checksum"),
    ({"target": "town"}, "studies.houses.target"),
    ({"target": "age", "where": "age == 1 or age > 99"}, "studies.houses."),
    ({"cv": {"folds": 55}}, "too few rows for 55 folds"),
    ({"predict": "absent.csv"}, "studies.houses.predict: no file 'absent.csv'"),
]


def refused(project, **options):
    before = project.dates()
    output = project.run(whole=True, fails=True, **options)
    assert "Traceback" not in output
    assert project.dates() == before
    return output


def test_snakemake_prints_the_message_alone(done):
    done.study["models"]["lasso"]["alpha"] = -1
    lines = refused(done).splitlines()
    assert lines[-1] == message_of(done)
    assert len(lines) <= 4


def message_of(project):
    """From the plan that the Snakefile makes, with its jobs done in this process."""

    def at_once(workers, job, log, hear, **arguments):
        perform(job, **arguments)

    before = project.dates()
    with (
        chdir(project.folder),
        patch.object(Workers, "run", at_once),
        pytest.raises(SystemExit) as ending,
        exiting_on_faults(),
    ):
        host = Mock(config_name="config.yaml", root=Path(), handed_over={}, cores=1)
        host.as_module = host.touches = host.deletes_outputs = False
        Plan(project.config, host).prepare()
    assert project.dates() == before
    assert re.fullmatch("config.yaml: .*", ending.value.code)
    return ending.value.code


@pytest.mark.parametrize(
    ("change", "words"), BAD_SETTINGS, ids=[str(one) for one, _ in BAD_SETTINGS]
)
def test_a_bad_setting(done, change, words):
    done.study.update(change)
    assert words in message_of(done)


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (b"", "data"),
        (b"PAR1" + bytes(range(256)), "data"),
        (
            b"size,age,town,price\n"
            + b"".join(b"%d,%d,Ayr,5\n" % (n * n, n % 7) for n in range(40)),
            "target",
        ),
    ],
    ids=["empty", "damaged", "constant target"],
)
def test_bad_data(done, content, place):
    (done.folder / "houses.csv").write_bytes(content)
    assert f"studies.houses.{place}" in message_of(done)


def test_a_file_to_predict_for_that_lacks_a_column(done):
    (done.folder / "new.csv").write_text("size,town\n50,Ayr\n")
    done.study["predict"] = "new.csv"
    assert "age" in message_of(done)


@pytest.mark.parametrize("name", ["..", "../out", "{study}"])
def test_a_study_name_cannot_leave_results(done, name):
    done.config["studies"] = {name: done.study}
    assert "this name becomes a folder" in message_of(done)


def test_a_fault_in_one_study_stops_the_others_before_they_start(done):
    done.study["models"]["lasso"]["alpha"] = 3
    done.config["studies"]["other"] = done.study | {"target": "pryce"}
    assert "studies.other.target" in message_of(done)


def test_a_yaml_syntax_error(done):
    assert "not valid JSON or YAML" in refused(done, text="studies:\n  houses: {data: [}\n")
    output = done.call("foldwise", "run", "config.yaml", fails=True)
    assert "config.yaml: line 2" in output
    assert "Traceback" not in output


@pytest.fixture
def address(done):
    handler = partial(SimpleHTTPRequestHandler, directory=done.folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        done.env["no_proxy"] = "127.0.0.1"
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("file", "target", "words"),
    [("absent.csv", "price", "answered 404"), ("houses.csv", "pryce", "Did you mean 'price'?")],
)
def test_a_bad_download(done, address, file, target, words):
    done.study.update(data=f"{address}/{file}", target=target)
    assert refused(done).count(words) == 1
    assert not list(done.folder.glob("resources/*/*.csv"))


def test_a_good_download_is_fetched_once(done, original, address):
    done.study["data"] = f"{address}/houses.csv"
    rows = "houses/data/train.parquet"
    assert rows in done.rewritten("--until", "split")
    assert (done.folder / "results" / rows).read_bytes() == (
        original.folder / "results" / rows
    ).read_bytes()
    (done.folder / "houses.csv").unlink()
    assert not done.rewritten("--until", "split")
