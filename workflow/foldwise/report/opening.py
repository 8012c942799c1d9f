"""The answer in plain sentences, and what qualifies it."""

import math

from foldwise.report.results import Results
from foldwise.report.wording import counted, joined, number, percent, with_settings


def headline(results: Results) -> str:
    summary, winner = results.summary, results.summary["winner"]
    if len(results.fitted) == 1:
        reason = "Every other model failed" if summary["failed"] else "No other model was tried"
        return f"{reason}, so only the mean of {results.target} is left to predict with."
    if winner == "mean":
        return f"Use the mean: no model predicts {results.target} better than its average does."
    named = with_settings(winner, summary["params"])
    if not summary["beats_mean"]:
        return f"No model clearly beats predicting the mean, though {named} scores best."
    return f"Use {named}."


def answer(results: Results) -> str:
    summary, units = results.summary, results.units
    low, high = map(units, summary["expected_rmse_interval"])
    floor = units(results.fitted.at["mean", "cv_rmse"])
    against = "" if summary["winner"] == "mean" else f", against {floor} for predicting the mean"
    error = (
        f"On {_new_rows(results)}, expect it to miss {results.target} by about "
        f"{units(summary['expected_rmse'])} (RMSE; 95% interval {low} to {high}){against}."
    )
    if results.is_exact(summary["expected_rmse"]):
        error = f"It reproduces {results.target} exactly: its RMSE is 0{against}."
    return f"{error} {_rivals(results)}".strip()


def _new_rows(results: Results) -> str:
    if results.design["time"]:
        return "later rows"
    return f"rows from a new {results.design['group']}" if results.design["group"] else "new rows"


def _rivals(results: Results) -> str:
    tied, unclear = results.summary["tied"], results.summary["unclear"]
    if len(results.fitted) == 1:
        return ""
    doubt = f"folds vary too much to tell whether it beats {joined(unclear)}"
    if tied:
        return f"It ties with {joined(tied)}{f'; the {doubt}' if unclear else ''}."
    if unclear:
        return f"The {doubt}."
    if len(results.fitted) == 2 and results.summary["beats_mean"]:
        return "That lead over the mean, its only rival, is clear."
    fitted = " that could be fitted" if results.summary["failed"] else ""
    return f"Every other model{fitted} is clearly worse."


def qualifications(results: Results) -> list[tuple[str, str]]:
    """Under a heading each."""
    found = {
        "Test rows": _test(results),
        "One prediction": _interval(results),
        "A simpler choice": _simplest(results),
        "At an edge": _edges(results),
        "Unclear": _unclear(results),
        "Failed": _failures(results),
        "Sampled": " ".join(sampling(results)),
    }
    return [(heading, text) for heading, text in found.items() if text]


def _test(results: Results) -> str:
    summary, units = results.summary, results.units
    if not (rows := results.design["test_rows"]):
        return "None were held out, so the expected error rests on cross-validation alone."
    text = f"The RMSE is {units(summary['test_rmse'])}"
    interval = None if results.is_exact(summary["test_rmse"]) else summary["test_rmse_interval"]
    if interval:
        text += f" (95% interval {units(interval[0])} to {units(interval[1])})"
    text += f" on {counted(rows, 'row')} that took no part in any choice."
    most_expected = summary["expected_rmse_interval"][1]
    if interval and interval[0] > most_expected:
        text += " That is clearly above the expected error: plan for the larger figure."
    return text


def _interval(results: Results) -> str:
    band, coverage = results.summary["prediction_interval"], results.summary["coverage"]
    if results.is_exact(results.summary["expected_rmse"]):
        return ""
    if band["transform"]:
        shifted = ", counting from −1" if band["transform"] == "log1p" else ""
        factor = number(math.exp(min(band["half_width"], 700)))
        width = f"runs from the prediction divided by {factor} to {factor} times it{shifted}"
    else:
        width = f"is the prediction ± {results.units(band['half_width'])}"
    text = f"Its {percent(band['level'])} prediction interval {width}."
    if coverage is None:
        return text
    return f"{text} That covers {percent(coverage)} of the test rows."


def _simplest(results: Results) -> str:
    summary, simplest = results.summary, results.summary["simplest"]
    if summary["candidates"] == 1 or summary["winner"] == "mean":
        return ""
    if (simplest["model"], simplest["params"]) == (summary["winner"], summary["params"]):
        return "None: no simpler candidate comes within one standard error of the best."
    return (
        "The simplest candidate within one standard error of the best is "
        f"{with_settings(simplest['model'], simplest['params'])}, with a CV RMSE of "
        f"{results.units(simplest['cv_rmse'])} against {results.units(summary['cv_rmse'])}."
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
