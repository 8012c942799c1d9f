"""Read and type the table, hold out the test rows and assign the folds."""

import shutil
from pathlib import Path

from foldwise.sources.location import file_sha256
from foldwise.splitting.dividing import split_file
from foldwise.steps.job import Job
from foldwise.store.files import replacing
from foldwise.store.ownership import claim, identity


def run(job: Job, scratch: Path | None = None) -> None:
    """The check leaves its split in `scratch`, under the hash of the data that it read."""
    data = job.workspace.data_file
    claim(job.folder, identity(job.study.model_dump(), Path()))
    if scratch and (checked := scratch / file_sha256(data)).is_dir():
        for name in job.outputs:
            with replacing(job.folder / name) as path:
                shutil.copyfile(checked / name, path)
        shutil.rmtree(checked)
    else:
        split_file(data, job.study).save(job.folder)
