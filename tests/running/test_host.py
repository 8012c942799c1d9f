from types import SimpleNamespace

import pytest
from snakemake.settings.types import MaxJobsPerTimespan

from foldwise.errors import InputError
from foldwise.running import slurm
from foldwise.running.host import Host, as_typed


def test_a_storage_provider_is_refused():
    with pytest.raises(InputError, match="--default-storage-provider"):
        Host.of(SimpleNamespace(storage_settings=SimpleNamespace(default_storage_provider="s3")))


@pytest.mark.parametrize(("limit", "stays"), [("100/1s", False), ("2/1s", True)])
def test_only_the_default_rate_limit_is_lifted(limit, stays):
    settings = SimpleNamespace(max_jobs_per_timespan=MaxJobsPerTimespan.parse_choice(limit))
    workflow = SimpleNamespace(
        scheduling_settings=settings, scheduler=SimpleNamespace(job_rate_limiter=1)
    )
    Host(workflow, False, None).lift_default_rate_limit()
    assert bool(workflow.scheduler.job_rate_limiter) == stays


@pytest.mark.parametrize(
    ("argument", "parsed", "meant"),
    [
        (
            'where="Sat" == day or day == "Sun"',
            'Sat" == day or day == "Sun',
            '"Sat" == day or day == "Sun"',
        ),
        ("target=1.50", 1.5, "1.50"),
        ("target='a b'", "a b", "a b"),
        ("target=[a, b]", ["a", "b"], ["a", "b"]),
    ],
)
def test_a_value_is_taken_as_it_was_typed(argument, parsed, meant):
    key = argument.partition("=")[0]
    assert as_typed({key: parsed}, ["--config", argument]) == {key: meant}


@pytest.mark.parametrize(("age", "command"), [(300, "squeue"), (0, "squeue"), (10, "sacct")])
def test_a_slurm_that_forgets_soon_is_asked_through_its_accounting(monkeypatch, age, command):
    shown = f"AccountingStorageType = accounting_storage/slurmdbd\nMinJobAge = {age} sec"
    monkeypatch.setattr(slurm.subprocess, "run", lambda *_, **__: SimpleNamespace(stdout=shown))
    slurm.require_job_states(settings := SimpleNamespace(status_command="squeue"))
    assert settings.status_command == command
