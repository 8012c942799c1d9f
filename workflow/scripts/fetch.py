from pathlib import Path

from foldwise.jobs.context import logged
from foldwise.jobs.fetching import fetch_and_check

with logged(snakemake) as plan:
    fetch_and_check(plan, Path(snakemake.output[0]))
