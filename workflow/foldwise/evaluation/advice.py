"""End each finding with its alternatives, as config lines that have been tried on the study."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from pydantic import ValidationError

from foldwise.config.lines import written
from foldwise.config.settings import Study
from foldwise.config.settled import answer_to, settles
from foldwise.errors import InputError, presentable
from foldwise.features.planning import plan_recipe
from foldwise.reading.findings import Finding
from foldwise.reading.table import Table
from foldwise.splitting.dividing import split_table
from foldwise.splitting.split import Split


def advised(finding: Finding, study: Study, split: Split) -> Finding:
    """A settled question is a note. For each condition, the first way that runs is offered."""
    finding = replace(finding, message=presentable(finding.message))
    if finding.question and settles(study.settled, finding.kind, finding.column):
        return replace(finding, message=f"{finding.message} This is settled.", question=False)
    offered: dict[str, Mapping[str, Any]] = {}
    for condition, own in finding.advice:
        lines = (
            own | {"where": f"({study.where}) and {own['where']}"}
            if study.where and "where" in own
            else own
        )
        if condition not in offered and (not finding.question or _runs(lines, study, split)):
            offered[condition] = lines
    if finding.question:
        answer = answer_to(finding.kind, finding.column)
        offered["To leave it so"] = {"settled": [*study.settled, answer]}
    sentences = [f"{condition}, set {written(lines)}." for condition, lines in offered.items()]
    return replace(finding, message=" ".join([finding.message, *sentences]))


def _runs(lines: Mapping[str, Any], study: Study, split: Split) -> bool:
    """Lines on how to read the file cannot be tried without it, and are taken to run."""
    try:
        changed = Study.model_validate(study.model_dump(exclude_unset=True) | dict(lines))
        if any(not key.startswith(("features.", "data.")) for key in lines):
            rows = pd.concat([split.train, split.test]).sort_index()
            split = split_table(Table(rows, split.schema, []), changed)
        for features in (changed.features, *changed.features_in_use):
            plan_recipe(features, split)
    except (InputError, ValidationError):
        return False
    return True
