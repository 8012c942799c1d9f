from pathlib import Path

from foldwise.jobs.context import job
from foldwise.data.export import save_table
from foldwise.jobs.stored import StoredStudy
from foldwise.study.errors import concerning

with job(snakemake) as run, concerning("predict"):
    new_rows = run.places.files_to_predict[snakemake.wildcards.stem]
    save_table(StoredStudy(run.folder).predict(new_rows, run.threads), Path(snakemake.output[0]))
