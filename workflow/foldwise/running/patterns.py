"""Wildcard constraints that admit only what the config names, so no target leaves results/."""

import re
from collections.abc import Iterable

from foldwise.steps.listing import Step
from foldwise.steps.workspace import Workspace

NOTHING = "(?!)"


def one_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(names)))) or NOTHING


def items_of(step: Step, workspaces: Iterable[Workspace]) -> str:
    """Looks behind at the study in the path, since a name may be another family in another."""
    before = step.outputs[0].partition("{item}")[0]
    options = [
        f"(?<=/{re.escape(f'{workspace.name}/{before}')}){re.escape(item)}"
        for workspace in workspaces
        for item in (step.items(workspace.study) if step.items else ())
    ]
    return "|".join(options) or NOTHING


def is_literal(path: str) -> bool:
    """Snakemake reads {name} as a wildcard and <name> as a variable, and has no escape."""
    return not re.search("[{}<>]", path)
