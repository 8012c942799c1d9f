from hypothesis import given
from hypothesis import strategies as st

from foldwise.jobs.plan import Plan
from foldwise.jobs.resources import Requests, memory_mb, minutes
from foldwise.study.catalog import FAMILIES

SIZES = st.floats(0, 1e5)


@given(SIZES, SIZES, st.integers(1, 4), st.booleans())
def test_requests_grow_with_the_data_and_double_on_a_retry(size, more, attempt, slow):
    for request in (memory_mb, minutes):
        assert 0 < request(size, attempt, slow) <= request(size + more, attempt, slow)
        assert request(size, attempt + 1, slow) == 2 * request(size, attempt, slow)


def test_requests_follow_the_file_as_it_is_when_a_job_is_ready(tmp_path):
    data, wildcards = tmp_path / "houses.csv", {"study": "houses"}
    request = Requests(Plan.of({"data": str(data), "target": "price"}), cores=8)
    memory, time, threads = request.memory(), request.minutes(), request.threads(FAMILIES["ols"])
    assert (memory(wildcards, 1), time(wildcards, 1), threads(wildcards)) == (900, 10, 1)
    with data.open("wb") as file:
        file.truncate(100_000_000)
    assert (memory(wildcards, 1), time(wildcards, 1), threads(wildcards)) == (2900, 30, 6)
