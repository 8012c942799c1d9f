from functools import partial

from foldwise.jobs.context import job
from foldwise.data.export import save_tables
from foldwise.data.split import Split
from foldwise.evaluation.explanations import explain, points
from foldwise.fitting.record import Record
from foldwise.fitting.saved import load_pipeline, predict_in_chunks
from foldwise.report.figures import draw_figures
from foldwise.study.files import read_json

with job(snakemake) as run:
    split, winner = Split.load(run.folder), read_json(run.folder / "summary.json")["winner"]
    predict = partial(predict_in_chunks, load_pipeline(run.folder, winner), threads=run.threads)
    tables = explain(Record.load(run.folder, winner), split, predict)
    save_tables(tables | {"points": points(run.study, split)}, run.folder)
    run.also_wrote.extend(draw_figures(run.folder, "explain"))
