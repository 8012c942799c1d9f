"""The end of a run, in the terminal: each study's leaderboard, audit and report."""

import csv
import re
import textwrap
from pathlib import Path

from foldwise.jobs.places import Places
from foldwise.jobs.plan import Plan, current_jobs
from foldwise.study.files import read_json

COLUMNS = ("model", "cv_rmse", "test_rmse", "verdict")
MOST_FINDINGS = 8


def announce(plan: Plan) -> None:
    for text in filter(None, map(announcement, plan.studies.values())):
        print(text)


def announcement(places: Places) -> str:
    """Empty unless the study's scores are up to date."""
    folder, current = places.folder, current_jobs(places)
    if not current["cross_validate"]:
        return ""
    lines = ["", f"== {places.name} ==", *_leaderboard(folder), "", _answer(folder)]
    lines += _audit(folder) if current["audit"] else []
    lines += [f"Report: {folder / 'report.html'}"] if current["report"] else []
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n".join(lines))  # no terminal codes


def _rows(folder: Path, table: str) -> list[dict[str, str]]:
    with (folder / "tables" / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _figure(value: str | float) -> str:
    if value == "":
        return "-"
    return f"{float(value):,.0f}" if 1e4 <= float(value) < 1e12 else f"{float(value):#.4g}"


def _leaderboard(folder: Path) -> list[str]:
    rows = _rows(folder, "leaderboard")
    cells = [COLUMNS] + [
        (row["model"], _figure(row["cv_rmse"]), _figure(row["test_rmse"]), row["verdict"])
        for row in rows
    ]
    width = max(len(line[0]) for line in cells)
    lines = [
        f"{model:<{width}} {cv:>10} {test:>10}  {verdict}" for model, cv, test, verdict in cells
    ]
    failed = [row for row in rows if row["verdict"] == "failed"]
    return lines + [_wrapped(f"{row['model']} failed: {row['note']}") for row in failed]


def _answer(folder: Path) -> str:
    summary = read_json(folder / "summary.json")
    low, high = map(_figure, summary["expected_rmse_interval"])
    doubt = "" if summary["beats_mean"] else " No model clearly beats predicting the mean."
    return _wrapped(
        f"Best: {summary['winner']}. Expect an RMSE of {_figure(summary['expected_rmse'])} "
        f"({low} to {high}) in {summary['design']['target']} on new rows.{doubt}"
    )


def _audit(folder: Path) -> list[str]:
    findings = _rows(folder, "audit")
    questions = [row for row in findings if row["question"] == "True"]
    # Gaps and spellings are the most common and least surprising, so they are cut first.
    notes = sorted((row for row in findings if row not in questions), key=_is_routine)
    lines = [_wrapped(f"Question: {row['message']}") for row in questions]
    lines += [_wrapped(f"Audit: {row['message']}") for row in notes[:MOST_FINDINGS]]
    if (more := len(notes) - MOST_FINDINGS) > 0:
        lines.append(f"Audit: {more} more in {folder / 'tables' / 'audit.csv'}")
    return lines


def _is_routine(finding: dict[str, str]) -> bool:
    return finding["kind"] in ("missing", "typed")


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, subsequent_indent="  ", break_on_hyphens=False)
