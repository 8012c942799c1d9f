from pathlib import Path

from foldwise.jobs.context import job
from foldwise.jobs.searching import search_shard

with job(snakemake, receipt=False) as run:
    model, share = snakemake.wildcards.model, snakemake.wildcards.scatteritem
    search_shard(run, model, share, Path(snakemake.output[0]))
