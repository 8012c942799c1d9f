from foldwise.jobs.context import job
from foldwise.report.figures import draw_figures

with job(snakemake) as run:
    run.also_wrote.extend(draw_figures(run.folder, "figures"))
