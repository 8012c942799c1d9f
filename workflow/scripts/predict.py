"""Write the winner's predictions for one of the config's files."""

from pathlib import Path

from foldwise.errors import under_key
from foldwise.evaluation.predictions import Predictor
from foldwise.steps.job import Job
from foldwise.store.files import write_text
from foldwise.store.outputs import LEFT_OUT
from foldwise.store.study import StoredStudy
from foldwise.store.tables import save_table


def run(job: Job) -> list[Path]:
    with under_key("predict"):
        predictor = Predictor(StoredStudy(job.folder), threads=job.threads)
        predictions, left_out = predictor.for_file(job.study.files_to_predict[job.item])
    save_table(predictions, path := job.folder / job.outputs[0])
    if not left_out:
        return []
    write_text(notes := path.with_suffix(LEFT_OUT), "".join(f"{line}\n" for line in left_out))
    return [notes]
