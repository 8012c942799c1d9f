from functools import partial

from foldwise.jobs.context import job
from foldwise.data.split import Split
from foldwise.fitting.blending import fit_blend
from foldwise.fitting.record import Record
from foldwise.fitting.saved import load_pipeline, save_pipeline

with job(snakemake) as run:
    model, split = snakemake.wildcards.model, Split.load(run.folder, columns=[])
    members = [Record.load(run.folder, name) for name in run.study.blend_members]
    record, pipeline = fit_blend(model, members, split, partial(load_pipeline, run.folder))
    save_pipeline(pipeline, run.folder, model)
    record.save(run.folder)
