"""Write the predictions for one of the config's files."""

from pathlib import Path

from foldwise.errors import under_key
from foldwise.predicting.in_use import ModelInUse, side_by_side
from foldwise.steps.job import Job
from foldwise.store.files import write_text
from foldwise.store.outputs import LEFT_OUT, REMARKS
from foldwise.store.study import StoredStudy
from foldwise.store.tables import save_table


def run(job: Job) -> list[Path]:
    with under_key("predict"):
        model = ModelInUse(StoredStudy(job.folder), threads=job.threads)
        predictions = side_by_side(*model.for_file(file := job.study.files_to_predict[job.item]))
    save_table(predictions, path := job.folder / job.outputs[0])
    said = {LEFT_OUT: model.left_out, REMARKS: [f"{file}: {line}" for line in model.remarks]}
    notes = {path.with_suffix(suffix): lines for suffix, lines in said.items() if lines}
    for destination, lines in notes.items():
        write_text(destination, "".join(f"{line}\n" for line in lines))
    return list(notes)
