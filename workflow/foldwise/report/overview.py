"""overview.csv and overview.html: a row for each study of a run."""

from pathlib import Path
from urllib.parse import quote

import pandas as pd

from foldwise.report.page import environment
from foldwise.report.results import Results
from foldwise.report.verdict import floor_named


def overview_table(folders: list[Path]) -> pd.DataFrame:
    rows = []
    for results in map(Results, folders):
        summary, (low, high) = results.summary, results.summary["expected_score_interval"]
        rows.append(
            {"study": results.folder.name, "target": results.target}
            | {key: summary[key] for key in ("metric", "winner", "expected_score")}
            | {"expected_low": low, "expected_high": high}
            | {
                key: summary[key]
                for key in ("test_score", "floor_score", "beats_mean", "beats_floor")
            }
            | {"questions": int(results.table("audit")["question"].sum())}
            | {"report": f"{results.folder.name}/report.html"}
        )
    return pd.DataFrame(rows)


def render_overview(table: pd.DataFrame, folders: list[Path], mark: str) -> str:
    """`mark` identifies what the page was made from, so that a later run can tell if it is due."""
    studies = list(zip(table.itertuples(), map(Results, folders), strict=True))
    return (
        environment()
        .get_template("overview.html")
        .render(studies=studies, quote=quote, floor_named=floor_named, mark=mark)
    )
