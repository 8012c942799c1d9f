from foldwise.jobs.context import job
from foldwise.jobs.searching import fit_and_save

with job(snakemake) as run:
    fit_and_save(run, snakemake.wildcards.model, snakemake.input.shards)
