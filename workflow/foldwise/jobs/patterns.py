"""Wildcard constraints that admit only what the config names, so no target leaves results/."""

import re
from collections.abc import Iterable

from foldwise.jobs.plan import Plan

NOTHING = "(?!)"


def one_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(names)))) or NOTHING


def models_of(plan: Plan, family: str) -> str:
    """Looks behind at the study in the path, since a name may be another family in another."""
    options = [
        f"(?<=/{re.escape(study)}/models/){re.escape(name)}"
        for study, places in plan.studies.items()
        for name, model in places.study.models.items()
        if model.family == family
    ]
    return "|".join(options) or NOTHING


def is_literal(path: str) -> bool:
    """Snakemake reads {name} as a wildcard and <name> as a variable, and has no escape."""
    return not re.search("[{}<>]", path)
