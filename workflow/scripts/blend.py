"""Weigh the other models on their out-of-fold predictions."""

from functools import partial

from foldwise.fitting.blending import fit_blend
from foldwise.fitting.record import Record
from foldwise.splitting.split import Split
from foldwise.steps.job import Job
from foldwise.store.pipelines import load_pipeline, save_pipeline


def run(job: Job) -> None:
    split = Split.load(job.folder, columns=[])
    members = [Record.load(job.folder, name) for name in job.study.blend_members]
    record, pipeline = fit_blend(job.item, members, split, partial(load_pipeline, job.folder))
    save_pipeline(pipeline, job.folder, job.item)
    record.save(job.folder)
