"""The end of a run, in the terminal: each study's leaderboard, audit and report."""

import csv
import re
import textwrap
from collections.abc import Collection
from pathlib import Path
from typing import Any

from foldwise.config.lines import WRITTEN
from foldwise.report.verdict import (
    chosen_instead,
    contradiction,
    estimate_in,
    expectation,
    floor_named,
)
from foldwise.report.wording import with_winners_share
from foldwise.store.files import read_json
from foldwise.store.migrations import upgraded_summary
from foldwise.store.outputs import LEFT_OUT, REMARKS
from foldwise.wording import joined, number

MOST_FINDINGS = 8
MEASURED = ("wild", "group", "time")  # each such question has a figure of its own


def announcement(name: str, folder: Path, due: Collection[str] = ()) -> str:
    """Empty unless the study's scores are up to date."""
    if "cross_validate" in due:
        return ""
    lines = [f"== {name} ==", *_leaderboard(folder), "", _wrapped(answer(folder))]
    lines += [] if "audit" in due else map(_wrapped, findings(folder))
    for notes in sorted(
        one for end in (LEFT_OUT, REMARKS) for one in folder.glob(f"predictions/*{end}")
    ):
        lines += map(_wrapped, notes.read_text(encoding="utf-8").splitlines())
    lines += [] if "report" in due else [f"Report: {folder / 'report.html'}"]
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n".join(lines))  # no terminal codes


def _rows(folder: Path, table: str) -> list[dict[str, str]]:
    with (folder / "tables" / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _summary(folder: Path) -> dict[str, Any]:
    return upgraded_summary(read_json(folder / "summary.json"))


def main_columns(folder: Path) -> dict[str, str]:
    """Of the leaderboard, with their headings."""
    metric = _summary(folder)["metric"]
    scores = {
        f"{rows}_{'rmse' if metric == 'rmse' else 'score'}": f"{rows}_{metric}"
        for rows in ("cv", "test")
    }
    return {"model": "model"} | scores | {"verdict": "verdict"}


def _leaderboard(folder: Path) -> list[str]:
    rows, columns = _rows(folder, "leaderboard"), main_columns(folder)
    _, cv, test, _ = columns
    cells = [tuple(columns.values())]
    for row in rows:
        scores = (number(float(row[name] or "nan"), 4, padded=True) for name in (cv, test))
        cells.append((row["model"], *scores, row["verdict"]))
    width = max(len(line[0]) for line in cells)
    lines = [
        f"{model:<{width}} {cv:>11} {test:>12}  {verdict}" for model, cv, test, verdict in cells
    ]
    failed = [row for row in rows if row["verdict"] == "failed"]
    return lines + [_wrapped(f"{row['model']} failed: {row['note']}") for row in failed]


def answer(folder: Path) -> str:
    summary = _summary(folder)
    sentences = [
        f"Best: {summary['winner']}.",
        expectation(summary, estimate_in(summary)),
        contradiction(summary),
        chosen_instead(summary),
        f"No model clearly beats predicting {floor_named(summary)}." * (not summary["beats_floor"]),
    ]
    return " ".join(filter(None, sentences))


def findings(folder: Path) -> list[str]:
    """Questions first. Findings that differ only in their column and figures share a line."""
    alike: dict[tuple[str, ...], list[dict[str, str]]] = {}
    summary = _summary(folder) if (folder / "summary.json").exists() else {}
    for row in _rows(folder, "audit"):
        if row["kind"] == "wild":
            row["message"] = with_winners_share(row["message"], summary, row["column"])
        form = re.sub(r"'.*?'(?!\w)|(under |over )?[-\d][\d,.]*%?|\brows?\b", "", row["message"])
        form = form.replace(row["column"], "") if "`" in form else form
        form = row["message"] if row["kind"] in MEASURED and row["question"] == "True" else form
        alike.setdefault((row["kind"], row["question"], form), []).append(row)
    questions = [rows for rows in alike.values() if rows[0]["question"] == "True"]
    # Gaps and spellings are the most common and least surprising, so they are cut first.
    notes = [rows for rows in alike.values() if rows[0]["question"] != "True"]
    notes.sort(key=lambda rows: _is_routine(rows[0]))
    lines = [f"Question: {_as_one(rows)}" for rows in questions]
    lines += [f"Audit: {_as_one(rows)}" for rows in notes[:MOST_FINDINGS]]
    if more := sum(map(len, notes[MOST_FINDINGS:])):
        lines.append(f"Audit: {more} more in {folder / 'tables' / 'audit.csv'}")
    return lines


def _as_one(rows: list[dict[str, str]]) -> str:
    others = [f"'{row['column']}'" for row in rows[1:] if row["column"]]
    return rows[0]["message"] + (f" Likewise {joined(others, 6)}." if others else "")


def _is_routine(finding: dict[str, str]) -> bool:
    return finding["kind"] in ("missing", "typed")


def _wrapped(text: str) -> str:
    """A config line stays whole, to be copied."""
    joined = re.sub(WRITTEN, lambda line: line[0].replace(" ", "\0"), text)
    lines = textwrap.fill(
        joined, 100, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    return lines.replace("\0", " ")
