"""Find what the winner relies on, and where it is most wrong."""

from functools import partial
from pathlib import Path

from foldwise.evaluation.explanations import explain, points
from foldwise.evaluation.telling_words import telling_words
from foldwise.fitting.applying import predict_rows
from foldwise.fitting.record import Record
from foldwise.report.figures import draw_figures
from foldwise.splitting.split import Split
from foldwise.steps.job import Job
from foldwise.store.files import read_json
from foldwise.store.pipelines import load_pipeline
from foldwise.store.tables import save_tables


def run(job: Job) -> list[Path]:
    split, winner = Split.load(job.folder), read_json(job.folder / "summary.json")["winner"]
    predict = partial(predict_rows, load_pipeline(job.folder, winner), threads=job.threads)
    record = Record.load(job.folder, winner)
    tables = explain(record, split, job.study.metric, predict)
    tables["words"] = telling_words(job.study, split, record.sources)
    save_tables(tables | {"points": points(job.study, split)}, job.folder)
    return draw_figures(job.folder, "explain")
