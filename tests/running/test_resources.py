from foldwise.config.settings import Study
from foldwise.running.resources import memory_mb, minutes, threads_for
from foldwise.steps.fingerprints import jobs_of
from foldwise.steps.workspace import Workspace


def test_requests_follow_the_file_as_it_is_when_a_job_is_ready_and_double_on_a_retry(tmp_path):
    data = tmp_path / "houses.csv"
    jobs = jobs_of(Workspace.under(tmp_path, "houses", Study(data=str(data), target="price")))

    def requests(name, attempt=1):
        job = jobs[name]
        return memory_mb(job, attempt), minutes(job, attempt), threads_for(job, cores=8)

    assert requests("fit-ols") == (900, 10, 1)
    assert requests("fit-forest") == (900, 30, 6)
    with data.open("wb") as file:
        file.truncate(100_000_000)
    assert requests("fit-ols") == (2900, 30, 4)
    assert requests("fit-mean") == (2900, 30, 1)
    assert requests("explain") == (4100, 30, 4)
    assert requests("fit-forest") == (4100, 630, 6)
    assert requests("fit-forest", attempt=3) == (16_400, 2520, 6)
