"""A study's jobs, each with a digest of all that its result depends on, and which are due.

A fingerprint includes those of the jobs before it. The data's own hash is kept apart, in the
receipts, since that of a download is not known until it has been fetched.
"""

from foldwise.steps.code import code_digest, digest
from foldwise.steps.job import Job
from foldwise.steps.listing import all_steps
from foldwise.steps.workspace import Workspace
from foldwise.store.receipts import is_current


def jobs_of(workspace: Workspace) -> dict[str, Job]:
    """By name, each after those that it needs."""
    study = workspace.study
    by_step: dict[str, list[Job]] = {}
    for step in all_steps():
        needs = [job for name in step.needs for job in by_step[name]]
        earlier = {job.name: job.fingerprint for job in needs}
        by_step[step.name] = []
        for item in step.items(study) if step.items else [""]:
            code = digest(code_digest(step.script, step.modules), sorted({j.code for j in needs}))
            job = Job(
                workspace,
                step.script,
                item,
                step.modules,
                needs=tuple(earlier),
                outputs=tuple(path.format(item=item) for path in step.outputs),
                code=code,
                fingerprint=digest(step.settings(study, item), code, earlier),
                demand=step.demand,
            )
            by_step[step.name].append(job)
    return {job.name: job for jobs in by_step.values() for job in jobs}


def due_among(jobs: dict[str, Job], retrying: bool = True) -> dict[str, Job]:
    """Unless `retrying`, a job whose crash is on record counts as done."""
    due: dict[str, Job] = {}
    for name, job in jobs.items():
        if not due.keys().isdisjoint(job.needs) or not _is_done(job, retrying):
            due[name] = job
    return due


def _is_done(job: Job, retrying: bool) -> bool:
    current = is_current(job.folder, job.name, job.fingerprint, job.workspace.data_sha256, retrying)
    return current and all((job.folder / path).exists() for path in job.outputs)
