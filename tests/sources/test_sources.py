import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from unittest.mock import Mock
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from foldwise.config.source import Source
from foldwise.errors import InputError
from foldwise.sources.fetching import fetch

TABLE = b"x,y\n1,2\n3,4\n"
CHECKSUM = hashlib.sha256(TABLE).hexdigest()
BODIES = {
    "/table.csv": TABLE,
    "/cut.csv": TABLE,
    "/empty.csv": b"",
    "/page.csv": b"\n<!DOCTYPE html><html><body>Sign in</body></html>",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path not in BODIES:
            self.send_error(404)
            return
        self.send_response(200)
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


def test_a_download_leaves_only_its_file(server, destination):
    fetch(Source(url=f"{server}/table.csv", sha256=CHECKSUM), None, destination)
    assert destination.read_bytes() == TABLE
    assert list(destination.parent.iterdir()) == [destination]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone", "404"), ("cut", "cut short"), ("page", "web page"), ("empty", "empty file")],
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


@pytest.mark.parametrize(
    ("function", "source", "name"),
    [
        ("fetch_openml", {"openml": 42}, "42.csv"),
        ("fetch_california_housing", {"sklearn": "california_housing"}, "california_housing.csv"),
    ],
)
def test_named_data_sets_come_through_scikit_learn(
    destination, monkeypatch, function, source, name
):
    frame = pd.DataFrame({"a": [0.1 + 0.2, np.nan], "b": ["u", "v"]})
    loader = Mock(side_effect=[URLError("unreachable"), SimpleNamespace(frame=frame)])
    monkeypatch.setattr(f"sklearn.datasets.{function}", loader)
    assert f"put {name} in the mirror" in refusal(destination, **source)
    assert fetched(destination, **source).equals(frame)
    assert loader.call_args.kwargs.get("data_id") == source.get("openml")


def test_generated_data_follows_its_recipe(destination):
    recipe = {"y": "x ** 3", "x": {"from": -2, "to": 3}, "rows": 100, "noise": 3, "seed": 23}
    x = np.linspace(-2, 3, 100)
    y = x**3 + np.random.RandomState(23).normal(0, 3, 100)
    assert fetched(destination, generate=recipe).equals(pd.DataFrame({"x": x, "y": y}))


@pytest.mark.parametrize("formula", ["log(x)", "z + 1", "x +", "'a'"])
def test_a_bad_formula_is_explained(destination, formula):
    recipe = {"y": formula, "x": {"from": -1, "to": 1}}
    assert refusal(destination, generate=recipe).startswith("generate.y: ")
