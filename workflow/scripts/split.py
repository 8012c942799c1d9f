from foldwise.jobs.context import job
from foldwise.data.splitting import split_file

with job(snakemake) as run:
    split_file(run.places.data_file, run.study).save(run.folder)
