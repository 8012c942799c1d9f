"""Weigh the other models on their out-of-fold predictions."""

from dataclasses import replace
from functools import partial

from foldwise.fitting.blending import assemble_blend, fit_blend
from foldwise.fitting.record import Record
from foldwise.splitting.split import Split
from foldwise.steps.job import Job
from foldwise.store.pipelines import load_pipeline, save_pipeline


def run(job: Job) -> None:
    split = Split.load(job.folder, bare=True)
    members = [Record.load(job.folder, name) for name in job.study.blend_members]
    record = fit_blend(job.item, members, split, job.study)
    pipeline = assemble_blend(record, split, job.study, partial(load_pipeline, job.folder))
    save_pipeline(pipeline, job.folder, job.item)
    replace(record, made_from=f"{job.fingerprint} {split.sha256}").save(job.folder)
