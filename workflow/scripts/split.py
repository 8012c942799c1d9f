from foldwise.data.splitting import split_file
from foldwise.jobs.context import job

with job(snakemake) as run:
    split_file(run.places.data_file, run.study).save(run.folder)
