"""The answer in plain sentences, and what qualifies it."""

import math
from functools import partial
from typing import Any

from foldwise.config.catalog import FAMILIES
from foldwise.report.results import Results
from foldwise.report.verdict import chosen_instead, contradiction, floor_named, new_rows
from foldwise.report.wording import Units, percent, settings_text
from foldwise.wording import counted, joined, number


def named(results: Results, model: str, params: dict[str, Any]) -> str:
    if model == "mean":
        return f"the {results.metric.constant}"
    return f"{model} ({settings_text(params)})" if params else model


def headline(results: Results) -> str:
    """In plain words: which model, and how far off it is."""
    summary, winner, target = results.summary, results.summary["winner"], results.target
    constant = results.metric.constant
    if len(results.fitted) == 1:
        reason = "Every other model failed" if summary["failed"] else "No other model was tried"
        use = f"{reason}, so only the {constant} of {target} is left to predict with."
    elif winner == "mean":
        use = f"Use the {constant}: no model predicts {target} better than one value does."
    elif winner == summary["floor"]:
        use = f"Use {winner}: no model predicts {target} better than {floor_named(summary)}."
    elif not summary["beats_floor"]:
        use = f"No model clearly beats predicting {floor_named(summary)}, though {winner} leads."
    elif summary["models"][winner]["family"] == "blend":
        weights = summary["params"]["weights"]
        use = f"Use {winner}, a mix of {joined(sorted(weights, key=weights.get, reverse=True), 4)}."
    else:
        use = f"Use {winner}."
    if results.is_exact(summary["expected_rmse"]):
        return use
    typical, most = map(_row_units(results), (summary["typical_miss"], summary["miss_at_level"]))
    level = summary["prediction_interval"]["level"]
    share = {0.8: "4 rows in 5", 0.9: "9 rows in 10", 0.95: "19 rows in 20"}.get(level)
    return (
        f"{use} It typically misses {target} by about {typical}, and by at most {most} for "
        f"{share or f'{level_of(results)} of the rows'}."
    )


def _row_units(results: Results) -> Units:
    """One wild row sets the winner's RMSE, and with it the page's precision, but not a row's."""
    half_width = results.summary["prediction_interval"]["half_width"]
    return Units(min(results.units.scale, 10 * half_width or math.inf))


def answer(results: Results) -> str:
    summary, metric, target = results.summary, results.metric, results.target
    low, high = map(results.score, summary["expected_score_interval"])
    expected, floor = map(results.score, (summary["expected_score"], summary["floor_score"]))
    against = f", against {floor} for predicting {floor_named(summary)}"
    against *= summary["winner"] != summary["floor"]
    if results.is_exact(summary["expected_rmse"]):
        error = f"It reproduces {target} exactly: its {metric.label} is 0{against}."
    else:
        what = f"{results.measure}, in which large misses count most," * metric.root
        error = (
            f"On {new_rows(summary)}, expect its {what or results.spelled_out} to be {expected} "
            f"(95% interval {low} to {high}){against}."
        )
    others = _rivals(results), chosen_instead(summary, results.score)
    return " ".join(filter(None, [error, contradiction(summary, results.score), *others]))


def choice(results: Results) -> str:
    """What is left for the reader to decide."""
    summary, board = results.summary, results.fitted
    winner, worse = summary["winner"], board.index[board["verdict"] == "worse"]
    rest = f" Clearly worse, and in grey: {joined(worse, 12)}." * (len(worse) > 0)
    if (chosen := summary["final"]["model"]) != winner:
        verdict = board["verdict"].get(chosen, "failed")
        return (
            f"{winner} scores best. The config chooses {chosen}, whose verdict is {verdict}.{rest}"
        )
    if not (rivals := [*summary["tied"], *summary["unclear"]]):
        return f"Nothing is left to decide: take {winner}.{rest}"
    text = f"The choice is between {joined([winner, *rivals], 12)}."
    families = {name: summary["models"][name]["family"] for name in (winner, *summary["tied"])}
    if (name := min(families, key=lambda one: list(FAMILIES).index(families[one]))) == winner:
        return f"{text} No simpler kind of model is shown to tie, so take {winner}.{rest}"
    advice = f"to predict with it, set final.model to {name}"
    return f"{text} Of those that tie, {name} is the simplest; {advice}.{rest}"


def _rivals(results: Results) -> str:
    tied, unclear = results.summary["tied"], results.summary["unclear"]
    if len(results.fitted) == 1:
        return ""
    doubt = f"folds vary too much to tell whether it beats {joined(unclear)}"
    if tied:
        return f"It ties with {joined(tied)}{f'; the {doubt}' if unclear else ''}."
    if unclear:
        return f"The {doubt}."
    if (results.fitted["verdict"] != "same").sum() == 2 and results.summary["beats_mean"]:
        return f"That lead over the {results.metric.constant}, its only rival, is clear."
    fitted = " that could be fitted" if results.summary["failed"] else ""
    return f"Every other model{fitted} is clearly worse."


def qualifications(results: Results) -> list[tuple[str, str]]:
    """Under a heading each."""
    found = {
        "Test rows": _test(results),
        "Further ahead": _leads(results),
        "Single rows": _interval(results),
        "Weights": _weights(results),
        "A simpler choice": _simplest(results),
        "At an edge": _edges(results),
        "Unclear": _unclear(results),
        "Failed": _failures(results),
        "Sampled": " ".join(sampling(results)),
    }
    return [(heading, text) for heading, text in found.items() if text]


def _test(results: Results) -> str:
    summary, score = results.summary, results.score
    if not (rows := results.design["test_rows"]):
        return "None were held out, so the expected error rests on cross-validation alone."
    text = f"The {results.measure} is {score(summary['test_score'])}"
    interval = None if results.is_exact(summary["test_rmse"]) else summary["test_score_interval"]
    if interval:
        text += f" (95% interval {score(interval[0])} to {score(interval[1])})"
    text += f" on {counted(rows, 'row')} that took no part in any choice."
    if summary["final"]["rows"] == "all":
        text += " After that, the model that predicts was fitted again with them."
    return text


def _leads(results: Results) -> str:
    if not (leads := results.summary["by_lead"]) or results.is_exact(
        results.summary["expected_rmse"]
    ):
        return ""
    ahead = partial(counted, noun=results.summary["final"]["forecast"]["unit"])
    errors = [f"{results.score(one['score'])} after {ahead(one['lead'])}" for one in leads]
    return (
        f"Expect about {joined(errors)}. No fold has tested more than {ahead(leads[-2]['lead'])}."
    )


def _interval(results: Results) -> str:
    summary = results.summary
    interval, coverage = summary["prediction_interval"], summary["coverage"]
    if results.is_exact(summary["expected_rmse"]):
        return ""
    units = _row_units(results)
    varies = {"prediction": "with the prediction", "features": "with the row"}.get(interval["kind"])
    sentences = [
        f"The {level_of(results)} prediction interval is {units(2 * interval['half_width'])} wide"
        f"{f' for a typical row, and varies {varies}' if varies else ''}.",
    ]
    ends = [(side, interval["band"][key]) for side, key in (("below", "least"), ("above", "most"))]
    if bounds := [f"{side} {number(bound, 12)}" for side, bound in ends if bound is not None]:
        sentences.append(f"It never goes {' or '.join(bounds)}.")
    if (surest := interval["rows"] / (interval["rows"] + 1)) < interval["level"]:
        sentences.append(f"With so few rows, it can promise only {percent(surest)}.")
    if coverage is not None:
        sentences.append(f"It covers {percent(coverage)} of the test rows.")
    return " ".join(sentences)


def level_of(results: Results) -> str:
    return f"{100 * results.summary['prediction_interval']['level']:g}%"


def _weights(results: Results) -> str:
    if not (weight := results.design["weight"]):
        return ""
    text = f"Each row counts by its {weight} in every fit, score and interval."
    if without := [
        name for name, one in results.summary["models"].items() if one["ignores_weights"]
    ]:
        text += f" Only {joined(without)} took no weights: fitted without them, scored with them."
    return text


def _simplest(results: Results) -> str:
    summary, simplest = results.summary, results.summary["simplest"]
    if (simplest["model"], simplest["params"]) == (summary["winner"], summary["params"]):
        return ""
    return (
        "The simplest candidate within one standard error of the best is "
        f"{named(results, simplest['model'], simplest['params'])}, with a CV "
        f"{results.metric.label} of "
        f"{results.score(simplest['cv_score'])} against {results.score(summary['cv_score'])}."
    )


def _edges(results: Results) -> str:
    if not (edges := results.summary["edges"]):
        return ""
    return f"{joined(edges)}, so a wider range may do better."


def _unclear(results: Results) -> str:
    unclear = results.fitted[results.fitted["verdict"] == "unclear"]
    if unclear.empty:
        return ""
    folds = results.design["folds"] * results.design["repeats"]
    losses = [f"{model} lost on {lost:,.0f}" for model, lost in unclear["folds_lost"].items()]
    return f"Of {counted(folds, 'fold')} against the winner, {joined(losses, len(losses))}."


def _failures(results: Results) -> str:
    failed = results.table("leaderboard").query("verdict == 'failed'")
    return " ".join(f"{row.model}: {row.note.rstrip('.')}." for row in failed.itertuples())


def sampling(results: Results) -> list[str]:
    """Where a sample of the training rows stood for all of them in the scores."""
    rows, sentences = results.design["train_rows"], []
    searched = {
        name: results.summary["models"][name]["searched_rows"] for name in results.fitted.index
    }
    for size in sorted({size for size in searched.values() if size < rows}):
        names = joined((name for name in searched if searched[name] == size), len(searched))
        sentences.append(
            f"The search, training error and curves of {names} used a sample of {size:,} of the "
            f"{rows:,} training rows; the final fit used them all."
        )
    for name in results.fitted.index:
        if drawn := results.params_of(name).get("max_samples"):
            size = f"{percent(drawn)} of the rows" if drawn <= 1 else counted(drawn, "row")
            member = "tree" if results.fitted.at[name, "family"] == "forest" else "member"
            sentences.append(f"Each {member} of {name} was fitted on a sample of {size}.")
    return sentences
