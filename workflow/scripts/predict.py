"""Write the winner's predictions for one of the config's files."""

from foldwise.errors import under_key
from foldwise.evaluation.predictions import Predictor
from foldwise.steps.job import Job
from foldwise.store.study import StoredStudy
from foldwise.store.tables import save_table


def run(job: Job) -> None:
    with under_key("predict"):
        predictor = Predictor(StoredStudy(job.folder), threads=job.threads)
        predictions = predictor.for_file(job.study.files_to_predict[job.item])
    save_table(predictions, job.folder / job.outputs[0])
