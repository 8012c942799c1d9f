"""The end of a run, in the terminal: each study's leaderboard, audit and report."""

import csv
import re
import textwrap
from collections.abc import Collection
from pathlib import Path

from foldwise.errors import listed
from foldwise.store.files import read_json

COLUMNS = ("model", "cv_rmse", "test_rmse", "verdict")
MOST_FINDINGS = 8


def announcement(name: str, folder: Path, due: Collection[str] = ()) -> str:
    """Empty unless the study's scores are up to date."""
    if "cross_validate" in due:
        return ""
    lines = [f"== {name} ==", *_leaderboard(folder), "", _wrapped(answer(folder))]
    lines += [] if "audit" in due else map(_wrapped, findings(folder))
    lines += [] if "report" in due else [f"Report: {folder / 'report.html'}"]
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", "\n".join(lines))  # no terminal codes


def _rows(folder: Path, table: str) -> list[dict[str, str]]:
    with (folder / "tables" / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def figure(value: str | float) -> str:
    if value == "":
        return "-"
    return f"{float(value):,.0f}" if 1e4 <= float(value) < 1e12 else f"{float(value):#.4g}"


def _leaderboard(folder: Path) -> list[str]:
    rows = _rows(folder, "leaderboard")
    cells = [COLUMNS] + [
        (row["model"], figure(row["cv_rmse"]), figure(row["test_rmse"]), row["verdict"])
        for row in rows
    ]
    width = max(len(line[0]) for line in cells)
    lines = [
        f"{model:<{width}} {cv:>10} {test:>10}  {verdict}" for model, cv, test, verdict in cells
    ]
    failed = [row for row in rows if row["verdict"] == "failed"]
    return lines + [_wrapped(f"{row['model']} failed: {row['note']}") for row in failed]


def answer(folder: Path) -> str:
    summary = read_json(folder / "summary.json")
    low, high = map(figure, summary["expected_rmse_interval"])
    doubt = "" if summary["beats_mean"] else " No model clearly beats predicting the mean."
    return (
        f"Best: {summary['winner']}. Expect an RMSE of {figure(summary['expected_rmse'])} "
        f"({low} to {high}) in {summary['design']['target']} on new rows.{doubt}"
    )


def findings(folder: Path) -> list[str]:
    """Questions first. Findings that differ only in their column and figures share a line."""
    alike: dict[tuple[str, ...], list[dict[str, str]]] = {}
    for row in _rows(folder, "audit"):
        form = re.sub(r"'.*?'(?!\w)|(under |over )?[-\d][\d,.]*%?|\brows?\b", "", row["message"])
        form = form.replace(row["column"], "") if "`" in form else form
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
    return rows[0]["message"] + (f" Likewise {listed(others, 5)}." if others else "")


def _is_routine(finding: dict[str, str]) -> bool:
    return finding["kind"] in ("missing", "typed")


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, subsequent_indent="  ", break_on_hyphens=False)
