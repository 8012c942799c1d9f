import hashlib
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.config.source import Source
from foldwise.errors import InputError
from foldwise.sources.location import fetched_path, in_mirror, needs_network, verify_checksum

URL = "https://example.invalid/a/homes.csv.gz"


def test_a_local_file_is_not_fetched():
    assert fetched_path(Source(path="homes.csv")) is None


def test_the_place_depends_on_the_source_and_not_on_how_it_is_read():
    place = fetched_path(Source(url=URL))
    assert place.name == "homes.csv.gz"
    assert place == fetched_path(Source(url=URL, missing=["-200"], encoding="latin-1"))
    assert place != fetched_path(Source(url=URL.replace("/a/", "/b/")))
    assert place != fetched_path(Source(url=URL, sha256="0" * 64))


@given(st.text(max_size=300) | st.sampled_from(["..", "%2e%2e", "..%2F..%2Fx", "{study}.csv"]))
def test_any_url_gets_a_safe_place(tail):
    place = fetched_path(Source(url=f"https://example.invalid/{tail}"))
    assert place.parent.parent == Path("resources")
    assert all(letter.isalnum() or letter in "._-" for letter in place.name)
    assert place.name[0] not in ".-"
    assert len(place.name) <= 100


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ({"url": "https://example.invalid/my%20homes.csv?raw=1#top"}, "my homes.csv"),
        ({"sklearn": "california_housing"}, "california_housing.csv"),
        ({"openml": 42}, "42.csv"),
        ({"openml": 42}, "openml_42.csv"),
    ],
)
def test_the_mirror_spares_the_network(tmp_path, source, name):
    source = Source(**source)
    assert needs_network(source, None)
    assert needs_network(source, tmp_path / "absent")
    assert needs_network(source, tmp_path)
    (tmp_path / name).touch()
    assert in_mirror(source, tmp_path) == tmp_path / name
    assert not needs_network(source, tmp_path)


@pytest.mark.parametrize(
    "source",
    [{"path": "a"}, {"sklearn": "diabetes"}, {"generate": {"y": "x", "x": {"from": 0, "to": 1}}}],
)
def test_local_sources_need_no_network(source):
    assert not needs_network(Source(**source), None)


def test_a_checksum_is_verified(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(b"x")
    right = hashlib.sha256(b"x").hexdigest()
    verify_checksum(path, None)
    verify_checksum(path, right)
    with pytest.raises(InputError, match=right) as raised:
        verify_checksum(path, "0" * 64)
    assert raised.value.key == "sha256"


def test_locating_and_copying_import_nothing_heavy():
    code = "import sys, foldwise.sources.fetching; print({'numpy', 'requests'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
