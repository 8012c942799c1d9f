from foldwise.jobs.context import job
from foldwise.data.export import save_tables
from foldwise.data.split import Split
from foldwise.evaluation.overview import overview
from foldwise.report.figures import draw_figures

with job(snakemake) as run:
    save_tables(overview(run.study, Split.load(run.folder)), run.folder)
    run.also_wrote.extend(draw_figures(run.folder, "audit"))
