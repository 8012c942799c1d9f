"""report.html: one file with the verdict, every figure and the numbers behind them."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from foldwise.fitting.record import PROBE_ROWS
from foldwise.report import methods, opening, wording
from foldwise.report.captions import CAPTIONS, course_of
from foldwise.report.explorer import explorer
from foldwise.report.images import tiles_of
from foldwise.report.results import MOST_VARIATIONS, Results, terms_in_words
from foldwise.report.templates import TEMPLATES
from foldwise.store.tables import load_table
from foldwise.wording import counted, joined, number

MOST_TERMS = 100


def render_page(folder: Path) -> str:
    results = Results(folder)
    return _environment_for(results).get_template("report.html").render(_content(results))


def environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _environment_for(results: Results) -> Environment:
    made = environment()
    made.filters |= {
        "units": results.units,
        "score": results.score,
        "number": number,
        "percent": wording.percent,
        "counted": counted,
        "joined": joined,
        "settings": wording.settings_text,
        "in_full": partial(_in_full, results),
    }
    made.tests["known"] = pd.notna
    made.globals |= {
        "results": results,
        "tiles": lambda name: tiles_of(results.figure_path(name)),
        "caption": lambda name: CAPTIONS[name](results),
        "course_of": partial(course_of, results),
        "drawn": lambda name: results.figure_path(name).exists(),
        "rows": lambda table: list(results.table(table).itertuples()),
    }
    return made


def _in_full(results: Results, finding: Any) -> str:
    if finding.kind != "wild":
        return finding.message
    return wording.with_winners_share(finding.message, results.summary, finding.column)


def _content(results: Results) -> dict[str, Any]:
    models, linear = results.summary["models"], results.table("designs")["model"]
    slow = [name for name in results.fitted.index if _is_probed(models[name])]
    paragraph = methods.paragraph(results)
    return {
        "summary": results.summary,
        "design": results.design,
        "target": results.target,
        "metric": results.metric,
        "level": opening.level_of(results),
        "winner": results.summary["winner"],
        "source": methods.source_name(results.settings["data"]),
        "headline": opening.headline(results),
        "answer": opening.answer(results),
        "choice": opening.choice(results),
        "worst_rows": _worst_rows(results),
        "qualifications": opening.qualifications(results),
        "explorer": explorer(results),
        "linear_models": _linear_models(results),
        "logged": [name for name in linear if results.learned_target(name) != results.target],
        "probed": slow,
        "frugal": [name for name in results.fitted.index if _is_frugal(models[name])],
        "probe_rows": PROBE_ROWS,
        "most_variations": MOST_VARIATIONS,
        "decompositions": _decompositions(results),
        "methods": paragraph,
        "references": methods.references(paragraph),
        "shareable_settings": methods.shareable_settings(results),
    }


def _is_frugal(model: dict[str, Any]) -> bool:
    """Whether its learning curve skips folds at the smaller sizes."""
    return model["slow"] and model["default_search"]


def _is_probed(model: dict[str, Any]) -> bool:
    """Whether the training error in its curves comes from a sample of the rows."""
    costly = model["slow"] or model["family"] == "blend"
    return costly and model["searched_rows"] > PROBE_ROWS


def _worst_rows(results: Results) -> list[dict[str, Any]]:
    """Each with its line in the file, if it has one, and its reasons."""
    rows = results.table("worst_rows")
    wanted = [("_row", "in", rows["row"].tolist())]
    folds = pd.read_parquet(results.folder / "data" / "folds.parquet", filters=wanted)
    lines, reasons = folds.set_index("_row")["line"], load_table(results.folder, "reasons", True)
    reasons = reasons.astype({"row": int, "reason": float, "baseline": float, "prediction": float})
    return [
        row
        | {
            "line": lines[row["row"]],
            "reasons": reasons[reasons["row"] == row["row"]].to_dict("records"),
        }
        for row in rows.to_dict("records")
    ]


def _linear_models(results: Results) -> list[dict[str, Any]]:
    """Each one's design, and its terms in their order: the largest, where there are too many."""
    found = []
    for design in results.table("designs").itertuples():
        terms = results.of_model("coefficients", design.model)
        sizes = (
            terms["standardized"].astype(float).abs().fillna(float("inf"))
        )  # the intercept stays
        shown = terms.loc[sizes.nlargest(MOST_TERMS + 1).index].sort_index()
        labels = dict(zip(terms["term"], terms["label"].map(wording.in_words), strict=True))
        sets = design.redundant.split("\n") if pd.notna(design.redundant) else []
        found.append(
            {
                "design": design,
                "terms": list(shown.assign(label=terms_in_words(shown)).itertuples()),
                "references": design.references.split("\n") if pd.notna(design.references) else [],
                "categories": list(filter(None, map(_category_of, sets))),
                "redundant": [
                    ", ".join(labels.get(term, term) for term in names.split(", "))
                    for names in sets
                    if not _category_of(names)
                ],
            }
        )
    return found


def _category_of(redundant: str) -> str:
    """The category whose levels these terms are, if they are no more than that."""
    category = redundant.partition("=")[0]
    levels = (term.startswith(f"{category}=") for term in redundant.split(", "))
    return category if all(levels) and redundant.count("=") == redundant.count(", ") + 1 else ""


def _decompositions(results: Results) -> dict[tuple[str, int, int], list[str]]:
    """The drawn models by how their bias and variance were measured: method, samples and rows."""
    found: dict[tuple[str, int, int], list[str]] = {}
    for variation in results.decomposed:
        how = results.summary["models"][variation.model]["bias_variance"]
        found.setdefault((how["method"], how["samples"], how["rows"]), []).append(variation.model)
    return found
