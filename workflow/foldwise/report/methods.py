"""A methods paragraph and the provenance, written from what ran."""

import json
import re
from collections import Counter
from typing import Any
from urllib.parse import urlsplit

from foldwise.report.opening import level_of, named, sampling
from foldwise.report.results import Results
from foldwise.report.verdict import contradiction
from foldwise.report.wording import percent, setting
from foldwise.wording import counted, joined

FAMILY_NAMES = {
    "last": "the last known value",
    "season": "the value a season before",
    "ols": "ordinary least squares",
    "ridge": "ridge regression",
    "lasso": "the Lasso",
    "elastic_net": "the elastic net",
    "tree": "a regression tree",
    "forest": "a random forest",
    "kernel": "a Gaussian process",
    "network": "a neural network",
    "boosting": "gradient-boosted trees",
    "blend": "a non-negative blend of the other models",
}
QUESTIONS = {
    "leak": "a possible leak in",
    "group": "whether new subjects will be predicted, by",
    "near": "whether new places will be predicted, by",
    "time": "whether later rows will be predicted, by",
    "wild": "a wild value in",
}
REFERENCES = {
    "Ke et al.": "Ke, G., Meng, Q., Finley, T., Wang, T., Chen, W., Ma, W., Ye, Q. and Liu, T.-Y. "
    "(2017). LightGBM: a highly efficient gradient boosting decision tree. Advances in Neural "
    "Information Processing Systems 30, 3146–3154.",
    "Lei et al.": "Lei, J., G'Sell, M., Rinaldo, A., Tibshirani, R. J. and Wasserman, L. (2018). "
    "Distribution-free predictive inference for regression. Journal of the American Statistical "
    "Association 113, 1094–1111.",
    "Nadeau and Bengio": "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization "
    "error. Machine Learning 52, 239–281.",
    "Pedregosa et al.": "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in Python. "
    "Journal of Machine Learning Research 12, 2825–2830.",
    "Tsamardinos et al.": "Tsamardinos, I., Greasidou, E. and Borboudakis, G. (2018). "
    "Bootstrapping the out-of-sample predictions for efficient and accurate cross-validation. "
    "Machine Learning 107, 1895–1922.",
}


def paragraph(results: Results) -> str:
    parts = (
        _data,
        _features,
        _split,
        _models,
        _folds,
        _comparison,
        _estimates,
        _caveats,
        _software,
    )
    return " ".join(sentence for part in parts for sentence in part(results))


def references(text: str) -> list[str]:
    """Those that the text cites."""
    return [full for cited, full in REFERENCES.items() if cited in text]


def source_name(data: dict[str, Any]) -> str:
    """A file's name alone: its folder is private, and a URL may hold a token."""
    if made := data["generate"]:
        return (
            f"data generated as y = {made['y']} plus normal noise with a standard deviation of "
            f"{setting(made['noise'])}"
        )
    if data["sklearn"]:
        return f"scikit-learn's {data['sklearn']} data"
    if data["openml"]:
        return f"OpenML data set {data['openml']}"
    address = urlsplit(data["url"] or "")
    return re.split(r"[/\\]", data["path"] or address.path)[-1] or str(address.hostname)


def _features_used(results: Results) -> set[str]:
    models = results.summary["models"]
    return {name for model in results.fitted.index for name in models[model]["features"]}


def _data(results: Results) -> list[str]:
    design, settings = results.design, results.settings
    rows = counted(design["train_rows"] + design["test_rows"], "row")
    features = _features_used(results)
    inputs = f" from {counted(len(features), 'feature')}" if features else ""
    where = f" (those where {settings['where']})" if settings["where"] else ""
    sentences = [
        f"We modelled {results.target}{inputs} in {rows}{where} of {source_name(settings['data'])}."
    ]
    if (results.table("audit")["kind"] == "missing_target").any():
        sentences.append("Rows with no target had been set aside.")
    if design["weight"]:
        sentences.append(f"Rows were weighted by {design['weight']}, in fitting and in scoring.")
    learned = [
        results.learned_target(name)
        for name in results.fitted.index
        if results.summary["models"][name]["features"]
    ]
    if scales := sorted(set(learned) - {results.target}):
        sentences.append(
            f"{'Some models' if results.target in learned else 'Models'} were fitted to "
            f"{joined(scales)}, and their predictions were transformed back before scoring, with "
            "a factor against bias that was learned in each fold."
        )
    return sentences


def _features(results: Results) -> list[str]:
    """What was left out, derived, recoded and filled."""
    audit, features, sentences = results.table("audit"), results.settings["features"], []
    used = _features_used(results)
    own = [one["features"] for one in results.settings["models"].values()]
    derived = {name: text for one in (features, *own) for name, text in one["derive"].items()}
    identifiers = audit.loc[audit["kind"] == "identifier", "column"].tolist()
    if identifiers:
        sentences.append(f"As identifiers, we left out {joined(identifiers, 20)}.")
    roles = [results.design[role] for role in ("target", "weight", "group", "time", "series")]
    if others := [one for one in results.columns if one not in {*used, *identifiers, *roles}]:
        sentences.append(f"No model had {joined(others, 20)} as a feature of its own.")
    if derived:
        formulas = (f"{name} = {formula}" for name, formula in derived.items())
        sentences.append(f"We derived {joined(formulas, 20)}.")
    if recoded := dict.fromkeys(name for one in (features, *own) for name in one["recode"]):
        sentences.append(f"Values of {joined(recoded, 20)} were recoded.")
    if gappy := used.intersection(audit.loc[audit["kind"] == "missing", "column"]):
        sentences.append(
            f"Values were missing in {joined(sorted(gappy), 6)}. A missing number was imputed by "
            "the median, with an indicator, and a missing label formed a category."
        )
    return sentences


def _caveats(results: Results) -> list[str]:
    asked = results.table("audit").query("question == True")
    topics = [
        f"{QUESTIONS.get(row.kind, 'how to treat')} {row.column}"
        if isinstance(row.column, str)
        else "how the file was read"
        for row in asked.itertuples()
    ]
    open_ = f"The audit's open questions, on which these figures depend, were: {'; '.join(topics)}."
    return [*filter(None, [contradiction(results.summary, results.score), open_ * bool(topics)])]


def _split(results: Results) -> list[str]:
    design, seed = results.design, results.settings["split"]["seed"]
    test = counted(design["test_rows"], "row")
    if not design["test_rows"]:
        sentences = ["No test set was held out."]
    elif design["time"]:
        sentences = [f"The latest {test} by {design['time']} formed the test set."]
    else:
        sentences = [f"We held out {test} at random (seed {seed}) as a test set."]
    if design["group"]:
        sentences.append(f"Rows with the same {design['group']} were never split apart.")
    if design["near"]:
        sentences.append(f"Rows that are close in {joined(design['near'])} were never split apart.")
    if horizon := results.settings["split"]["horizon"]:
        own = f"the same {design['series']}" if design["series"] else "the series"
        sentences.append(
            f"Each fold and each part of the test set spanned {counted(horizon, 'time')}, and was "
            f"predicted from all rows before it. Models could use past values of {own}, as they "
            "were known that long before each row."
        )
    if design["copies_together"]:
        sentences.append("Copies and near-copies of a row were never split apart.")
    return sentences


def _models(results: Results) -> list[str]:
    described, models = [], results.summary["models"]
    families = Counter(model["family"] for model in models.values())
    for name, model in models.items():
        if name == "mean":
            continue
        family = model["family"]
        estimator = results.settings["models"][name]["estimator"] or family
        kind = FAMILY_NAMES.get(family) or estimator.partition("#")[0]
        details = [name] * (name != family or families[family] > 1)
        details += [counted(model["candidates"], "candidate")] * (model["candidates"] > 1)
        details += ["failed to fit"] * (name in results.summary["failed"])
        described.append(f"{kind} ({', '.join(details)})" if details else kind)
    if not described:
        return [f"Only the training rows' {results.metric.constant} was used as a predictor."]
    baseline = f"the training rows' {results.metric.constant} as a baseline"
    return [f"We tried {joined(described, len(described))}, with {baseline}."]


def _folds(results: Results) -> list[str]:
    design = results.design
    measure = f"{results.spelled_out} ({results.metric.label})"
    score = f"the mean over the folds of the {measure}"
    if design["time"]:
        scheme = f"{design['folds']} forward-chaining folds, each validated on rows later than"
        scheme += " those it was trained on"
    elif design["leave_one_out"]:
        scheme = f"leave-{'one-group' if design['group'] else 'one'}-out cross-validation"
        score = f"the pooled {measure}"
    else:
        scheme = f"{design['folds']}-fold cross-validation"
        scheme += f", repeated {design['repeats']} times" * (design["repeats"] > 1)
    return [
        f"Candidates were scored on the {design['train_rows']:,} training rows by {score} in "
        f"{scheme}.",
        "All shared the same folds, and all imputation, encoding and scaling was learned within "
        "each fold.",
        *sampling(results),
    ]


def _comparison(results: Results) -> list[str]:
    if (rivals := results.summary["comparisons"]) == 0:
        return []
    summary = results.summary
    correction = f", Bonferroni-corrected for {rivals} comparisons" * (rivals > 1)
    return [
        f"The best score was that of {named(results, summary['winner'], summary['params'])}.",
        "Each other model was compared with it by a 95% interval for their paired difference, "
        f"with the variance of Nadeau and Bengio (2003){correction}.",
        "Its lower end was raised where the folds' ratios, or a loss on each of ten or more folds, "
        "gave a higher one.",
        *(
            f"{what} {joined(names, 30)}."
            for what, names in (
                ("It tied with", summary["tied"]),
                ("The folds could not tell it from", summary["unclear"]),
                ("It was clearly better than", results.fitted.query("verdict == 'worse'").index),
            )
            if len(names)
        ),
    ]


def _estimates(results: Results) -> list[str]:
    summary, score, measure = results.summary, results.score, results.measure
    low, high = map(score, summary["expected_score_interval"])
    among = f"corrected for selection among {summary['candidates']:,} candidates"
    sentences = [
        f"The winner's expected {measure} was {score(summary['expected_score'])} "
        f"(95% interval {low} to {high}), "
        f"{among if summary['candidates'] > 1 else 'estimated'} by "
        "bootstrapping the out-of-fold predictions (BBC-CV; Tsamardinos et al., 2018)."
    ]
    if results.design["time"] or results.design["group"] or results.design["near"]:
        sentences.append(
            "That interval, and the prediction intervals, were widened for how much the "
            f"{'periods' if results.design['time'] else 'groups'} differed and how few they were."
        )
    scaled = summary["prediction_interval"]["kind"] != "constant"
    bands = (
        f"Conformal {level_of(results)} prediction intervals (Lei et al., 2018) were set from "
        "out-of-fold residuals"
    )
    bands += ", scaled by a model of their size," * scaled
    if summary["test_score"] is None:
        return [*sentences, f"{bands.rstrip(',')}."]
    return [
        *sentences,
        f"Refitted on all training rows, it had a test {measure} of "
        f"{score(summary['test_score'])}.",
        f"{bands} and covered {percent(summary['coverage'])} of the test rows.",
    ]


def _software(results: Results) -> list[str]:
    made = results.summary["provenance"]
    boosted = any(model["family"] == "boosting" for model in results.summary["models"].values())
    names = {"python": "Python {}", "scikit-learn": "scikit-learn {} (Pedregosa et al., 2011)"}
    names |= {"lightgbm": "LightGBM {} (Ke et al., 2017)"} if boosted else {}
    libraries = [name.format(made["versions"][key]) for key, name in names.items()]
    return [f"The analysis used foldwise {made['foldwise']} with {joined(libraries)}."]


def shareable_settings(results: Results) -> str:
    """The study's settings as JSON, without what is unset and without any folder or address."""
    data = results.settings["data"]
    located = {key: source_name(data) for key in ("path", "url") if data[key]}
    settings = _without_unset(results.settings | {"data": data | located})
    models = settings.pop("models")
    lines = [f'  "{key}": {_json(value)}' for key, value in settings.items()]
    nested = ",\n".join(f"    {_json(name)}: {_json(model)}" for name, model in models.items())
    return "{\n" + ",\n".join([*lines, f'  "models": {{\n{nested}\n  }}']) + "\n}"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _without_unset(settings: dict[str, Any]) -> dict[str, Any]:
    """A recoding to null is a setting, and stays."""
    inner = {
        key: _without_unset(value) if isinstance(value, dict) and key != "recode" else value
        for key, value in settings.items()
    }
    return {key: value for key, value in inner.items() if value not in (None, [], {})}
