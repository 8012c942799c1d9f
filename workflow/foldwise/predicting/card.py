"""The README of an export: what the model needs, how wrong it is, and what it holds."""

import json
import re
from collections.abc import Iterator

import pandas as pd

from foldwise.config.metrics import METRICS
from foldwise.errors import presentable
from foldwise.evaluation.showing import brief_labels
from foldwise.evaluation.summary import typical_miss
from foldwise.features.definitions import as_labels
from foldwise.fitting.record import Record
from foldwise.fitting.scores import Scoring
from foldwise.predicting.in_use import ModelInUse
from foldwise.predicting.packing import PYTHON
from foldwise.reading.schema import Field
from foldwise.report.methods import FAMILY_NAMES, source_name
from foldwise.report.verdict import contradiction, expectation, floor_named, measure_of, score_text
from foldwise.report.wording import settings_text, shortened
from foldwise.store.tables import load_table
from foldwise.wording import counted, joined, number

USAGE = """```python
import pickle, pandas
model = pickle.load(open("model.pkl", "rb"))
print(model.predict(pandas.read_csv("new_rows.csv", dtype=str, keep_default_na=False)))
```"""


def model_card(used: ModelInUse, carried: set[str]) -> str:
    summary, study, split = used.stored.summary, used.stored.study, used.split
    record = Record.load(used.stored.folder, used.name)
    known = split.with_test_rows(len(split.test) * study.predicts_from_all_rows).train
    made, params = summary["provenance"], json.loads(record.params[record.best])
    constant = f"the training rows' {METRICS[study.metric].constant}"
    kind = (FAMILY_NAMES | {"mean": constant}).get(record.family, f"of the family {record.family}")
    what = (
        f"The model {used.name} is {kind}{f' ({settings_text(params)})' if params else ''}, fitted "
        f"on {counted(len(known), 'row')} of {source_name(made['settings']['data'])}"
        f"{f' where {study.where}' if study.where else ''}, by foldwise {made['foldwise']}."
    )
    members = params["weights"] if record.family == "blend" else [used.name]
    if any(study.models[name].family == "custom" for name in members):
        carried = carried | {"whatever its custom estimator keeps of them"}
    holds = "It holds no copy of the training rows."
    if carried:
        holds = (
            f"**It carries training rows:** {joined(sorted(carried))}. Share it as you would them."
        )
    schema = used.predictor.schema
    kinds = {one.name: one.kind for recipe in used.predictor.recipes for one in recipe.features}
    timing = (one for one in used.predictor.timing.fields if one.name not in schema.names)
    columns = [
        _column(field, known[field.name], kinds.get(field.name))
        for field in (*schema.fields, *timing)
    ]
    parts = [
        f"# Predicting {_text(split.roles.target)}",
        _text(what),
        "## Use",
        f"With Python {PYTHON}, after `pip install -r requirements.txt`:",
        USAGE,
        f"Each row gets a `prediction`, a {100 * study.interval:g}% interval from `lower` to "
        "`upper`, and a `note` if it is unlike the training rows. Typed columns will do, but as "
        "text, a label such as NA or 1.10 stays what it is. Give `sep` for another separator than "
        "the comma. Like any pickle, load it only if you trust its source.",
        "## Expected error",
        _text(" ".join(filter(None, _errors(used, record)))),
        "## Open questions",
        _questions(used),
        "## Columns",
        "Give them by name, as they are in the source. Others are ignored, and gaps are filled.",
        "\n".join(["| column | kind | in training |", "|---|---|---|", *columns]),
        "## What the file holds",
        f"{holds} It knows the columns' ranges, labels and words.",
    ]
    return "\n\n".join(parts) + "\n"


def _errors(used: ModelInUse, record: Record) -> Iterator[str]:
    summary, split = used.stored.summary, used.split
    yield expectation(summary, used.expected)
    miss = typical_miss(record, Scoring.of(summary["metric"], split))
    yield f"Half of the predictions miss by at most {number(miss)}."
    if len(split.test):
        scoring = Scoring.of(summary["metric"], split, split.test)
        score = score_text(summary, scoring.score(record.on_test - scoring.target))
        yield f"On {counted(len(split.test), 'test row')}, its {measure_of(summary)} was {score}."
    if used.name == summary["winner"]:
        yield contradiction(summary)
    else:
        best = score_text(summary, summary["expected_score"])
        yield f"Of the study's winner, {summary['winner']}, expect {best}."
    if not summary["beats_floor"]:
        yield f"No model clearly beats predicting {floor_named(summary)}."


def _questions(used: ModelInUse) -> str:
    if not (used.stored.folder / "tables" / "audit.csv").is_file():
        return "The study's audit has not been run."
    questions = load_table(used.stored.folder, "audit").query("question == True")["message"]
    asked = "\n".join(f"- {_text(message)}" for message in questions)
    return f"The error above depends on these.\n\n{asked}" if asked else "None."


def _column(field: Field, values: pd.Series, seen_as: str | None) -> str:
    kind = seen_as if seen_as in ("category", "text") else field.kind.replace("text", "category")
    if kind == "category":
        seen = joined(f"'{shortened(one, 60)}'" for one in as_labels(values).value_counts().index)
    elif kind == "text":
        seen = "free text"
    else:
        ends = brief_labels(pd.Series([values.min(), values.max()]).dropna())
        seen = f"{' to '.join(ends.drop_duplicates())} {field.unit}"
    gaps = f"; {counted(values.isna().sum(), 'gap')}" * bool(values.isna().any())
    return f"| {_text(field.name)} | {kind} | {_text(seen.strip())}{gaps} |"


def _text(text: str) -> str:
    """Users' text stays text in Markdown. An underscore inside a word is no mark."""
    return re.sub(r"[\\`*\[\]<>|&~$!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", presentable(text))
