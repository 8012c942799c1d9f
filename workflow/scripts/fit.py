import joblib

from foldwise.data.split import Split
from foldwise.fitting.fit import fit_model
from foldwise.fitting.saved import save_pipeline
from foldwise.fitting.task import Task
from foldwise.jobs.context import job

with job(snakemake) as run:
    study, model = snakemake.wildcards.study, snakemake.wildcards.model
    task = Task(run.study, model, Split.load(run.folder), run.threads, f"{study}/{model}")
    record, pipeline = fit_model(task, [joblib.load(path) for path in snakemake.input.shards])
    save_pipeline(pipeline, run.folder, model)
    record.save(run.folder)
