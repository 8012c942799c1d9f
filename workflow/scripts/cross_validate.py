from foldwise.jobs.context import job
from foldwise.jobs.conclude import conclude

with job(snakemake) as run:
    conclude(run.places)
