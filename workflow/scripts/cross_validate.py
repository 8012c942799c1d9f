from foldwise.jobs.conclude import conclude
from foldwise.jobs.context import job

with job(snakemake) as run:
    conclude(run.places)
