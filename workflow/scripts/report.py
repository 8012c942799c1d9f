from foldwise.jobs.context import job
from foldwise.report.page import render_page
from foldwise.study.files import write_text

with job(snakemake) as run:
    write_text(run.folder / "report.html", render_page(run.folder))
