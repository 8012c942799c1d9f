"""Draw the comparison of the models."""

from pathlib import Path

from foldwise.report.figures import draw_figures
from foldwise.steps.job import Job


def run(job: Job) -> list[Path]:
    return draw_figures(job.folder, "figures")
