import gzip
import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.error import URLError
from urllib.parse import urlsplit
from urllib.request import urlopen

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from foldwise.config.source import Source
from foldwise.errors import InputError
from foldwise.reading.table import read_table
from foldwise.sources.fetching import fetch

TABLE = b"x,y\n1,2\n3,4\n"
CHECKSUM = hashlib.sha256(TABLE).hexdigest()
ARFF = b"""@relation t
@attribute id numeric
@attribute zone {1,2,3}
@attribute town {'New York',Ayr}
@attribute y numeric
@data
1,1,'New York',0.5
2,3,Ayr,?
"""
KINDS = {"id": "numeric", "zone": "nominal", "town": "nominal", "y": "numeric"}
FEATURES = [
    {"index": str(at), "name": name, "data_type": kind, "number_of_missing_values": "0"}
    | {"is_target": "false", "is_ignore": "false", "is_row_identifier": str(name == "id").lower()}
    for at, (name, kind) in enumerate(KINDS.items())
]
DESCRIPTION = {"id": "42", "name": "t", "version": "1", "format": "ARFF", "status": "active"} | {
    "description": "A table.",
    "url": "https://www.openml.org/data/v1/download/7/t.arff",
    "row_id_attribute": "id",
    "md5_checksum": hashlib.md5(ARFF).hexdigest(),
}
QUALITIES = {"quality": [{"name": "NumberOfInstances", "value": "2.0"}]}
BODIES = {
    "/api/v1/json/data/42": json.dumps({"data_set_description": DESCRIPTION}).encode(),
    "/api/v1/json/data/features/42": json.dumps({"data_features": {"feature": FEATURES}}).encode(),
    "/api/v1/json/data/qualities/42": json.dumps({"data_qualities": QUALITIES}).encode(),
    "/data/v1/download/7/t.arff": ARFF,
    "/busy.csv": TABLE,
    "/packed.csv": gzip.compress(TABLE),
    "/packed-cut.csv": gzip.compress(TABLE * 999)[:-30],
    "/table.csv": TABLE,
    "/cut.csv": TABLE,
    "/empty.csv": b"",
    "/page.csv": b"\n<!DOCTYPE html><html><body>Sign in</body></html>",
}


class Handler(BaseHTTPRequestHandler):
    busy = iter([429, 503])

    def do_GET(self):
        status = next(self.busy, 200) if self.path == "/busy.csv" else 200
        if self.path not in BODIES or status != 200:
            self.send_error(404 if status == 200 else status)
            return
        self.send_response(200)
        if self.path.startswith("/packed"):
            self.send_header("Content-Encoding", "gzip")
        else:
            promised = 1000 if self.path == "/cut.csv" else len(BODIES[self.path])
            self.send_header("Content-Length", str(promised))
        self.end_headers()
        self.wfile.write(BODIES[self.path])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def destination(tmp_path):
    return tmp_path / "resources" / "table.csv"


def refusal(destination, mirror=None, **source):
    with pytest.raises(InputError) as raised:
        fetch(Source(**source), mirror, destination)
    assert not list(destination.parent.iterdir())
    return str(raised.value)


def fetched(destination, **source):
    fetch(Source(**source), None, destination)
    return pd.read_csv(destination, engine="pyarrow")


@pytest.mark.parametrize("name", ["table", "busy", "packed"])
def test_a_download_leaves_only_its_file(server, destination, monkeypatch, name):
    monkeypatch.setattr("foldwise.sources.download.PAUSE_SECONDS", 0.01)
    fetch(Source(url=f"{server}/{name}.csv", sha256=CHECKSUM), None, destination)
    assert destination.read_bytes() == TABLE
    assert list(destination.parent.iterdir()) == [destination]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gone", "404"),
        ("cut", "cut short"),
        ("packed-cut", "cut short"),
        ("page", "web page"),
        ("empty", "empty file"),
    ],
)
def test_a_bad_answer_is_explained(server, destination, name, cause):
    message = refusal(destination, url=f"{server}/{name}.csv")
    assert message.startswith("url: ")
    assert cause in message


def test_a_wrong_checksum_is_refused(server, destination):
    message = refusal(destination, url=f"{server}/table.csv", sha256="0" * 64)
    assert message.startswith(f"sha256: table.csv has the checksum {CHECKSUM}")


def test_a_failure_keeps_the_earlier_file(server, destination):
    fetch(Source(url=f"{server}/table.csv"), None, destination)
    with pytest.raises(InputError):
        fetch(Source(url=f"{server}/cut.csv"), None, destination)
    assert destination.read_bytes() == TABLE


@pytest.mark.parametrize(("listens", "cause"), [(False, "no connection"), (True, "did not answer")])
def test_a_dead_or_silent_server_is_explained(destination, monkeypatch, listens, cause):
    monkeypatch.setattr("foldwise.sources.download.TIMEOUT_SECONDS", 0.2)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        if listens:
            held.listen()
        url = f"http://127.0.0.1:{held.getsockname()[1]}/table.csv"
        assert cause in refusal(destination, url=url)


def test_only_http_is_downloaded(server, destination):
    assert "http or https" in refusal(destination, url=server.replace("http", "ftp") + "/a.csv")


def test_secrets_in_an_address_are_not_repeated(server, destination):
    url = server.replace("://", "://me:secret@") + "/gone.csv?token=secret"
    assert "secret" not in refusal(destination, url=url)


def test_the_mirror_comes_first_and_is_verified(server, destination, tmp_path):
    (tmp_path / "gone.csv").write_bytes(TABLE)
    url = f"{server}/gone.csv"
    assert "in the mirror" in refusal(destination, tmp_path, url=url, sha256="0" * 64)
    fetch(Source(url=url, sha256=CHECKSUM), tmp_path, destination)
    assert destination.read_bytes() == TABLE


def test_diabetes_round_trips(destination):
    assert fetched(destination, sklearn="diabetes").equals(load_diabetes(as_frame=True).frame)


def test_an_unknown_data_set_suggests_the_nearest(destination):
    assert "Did you mean 'california_housing'?" in refusal(destination, sklearn="california")


def test_openmls_codes_stay_categories_and_what_it_leaves_out_is_said(
    server, destination, monkeypatch
):
    def from_the_local_server(request):
        return urlopen(server + urlsplit(request.full_url).path)

    monkeypatch.setattr("sklearn.datasets._openml.urlopen", from_the_local_server)
    fetch(Source(openml=42), None, destination)
    table = read_table(destination, Source(openml=42))
    assert table.frame.fillna(0).to_dict("list") == {
        "zone": ["1", "3"],
        "town": ["New York", "Ayr"],
        "y": [0.5, 0],
    }
    assert table.findings[0].message.startswith("OpenML marks id ")


def test_a_named_data_set_comes_through_scikit_learn_with_a_timeout(destination, monkeypatch):
    def unreachable(**_):
        raise URLError(f"timed out after {socket.getdefaulttimeout():g} s")

    monkeypatch.setattr("sklearn.datasets.fetch_california_housing", unreachable)
    message = refusal(destination, sklearn="california_housing")
    assert "after 30 s" in message
    assert "put california_housing.csv in the mirror" in message


def test_generated_data_follows_its_recipe(destination):
    recipe = {"y": "x ** 3", "x": {"from": -2, "to": 3}, "rows": 100, "noise": 3, "seed": 23}
    x = np.linspace(-2, 3, 100)
    y = x**3 + np.random.RandomState(23).normal(0, 3, 100)
    assert fetched(destination, generate=recipe).equals(pd.DataFrame({"x": x, "y": y}))


@pytest.mark.parametrize("formula", ["log(x)", "z + 1", "x +", "'a'"])
def test_a_bad_formula_is_explained(destination, formula):
    recipe = {"y": formula, "x": {"from": -1, "to": 1}}
    assert refusal(destination, generate=recipe).startswith("generate.y: ")
