from pathlib import Path

import joblib

from foldwise.data.split import Split
from foldwise.fitting.fit import search_folds
from foldwise.fitting.task import Task
from foldwise.jobs.context import job
from foldwise.study.files import replacing

with job(snakemake, receipt=False) as run:
    study, model = snakemake.wildcards.study, snakemake.wildcards.model
    part, parts = map(int, snakemake.wildcards.scatteritem.split("-of-"))
    task = Task(run.study, model, Split.load(run.folder), run.threads, f"{study}/{model}")
    with replacing(Path(snakemake.output[0])) as path:
        joblib.dump(search_folds(task, part - 1, parts), path)
