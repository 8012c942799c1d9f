"""Download, copy from the mirror or generate a source."""

from foldwise.errors import under_key
from foldwise.sources.fetching import fetch
from foldwise.steps.job import Job


def run(job: Job) -> None:
    with under_key("data"):
        fetch(job.study.data, job.workspace.mirror, job.workspace.data_file)
