"""What the page says is what its tables hold, and what its models do."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from tests.report.test_page import text_of
from tests.studies import houses, run_on, run_study

from foldwise.config.settings import Study
from foldwise.evaluation.bins import binned
from foldwise.report.captions import CAPTIONS
from foldwise.report.figures import GROUPS, models
from foldwise.report.results import Results
from foldwise.store.tables import load_table


def figures_in(text):
    found = re.findall(r"(?<![\w(.])\(?\+?(−?\d[\d,]*\.?\d*)(%?)", text)
    return [
        float(one.replace("−", "-").replace(",", "")) / (100 if sign else 1) for one, sign in found
    ]


def close_to(values):
    return approx(list(values), rel=0.006, abs=0.0051)


def test_every_figure_has_a_sentence():
    assert CAPTIONS.keys() == {draw.__name__ for group in GROUPS.values() for draw in group}


def test_each_sentences_figures_are_its_tables(study):
    results = Results(study)
    winner, board, table = results.summary["winner"], results.fitted, results.table
    folds = results.of_model("fold_scores", winner)
    folds = folds.loc[folds["params"] == board.at[winner, "params"], "score"]
    curve = results.of_model("learning_curves", winner)[["cv_score", "train_rows"]]
    varied = results.variations[0].variants[["cv_score", "value"]].sort_values("cv_score")
    lasso = table("coefficients").query("model == 'lasso' and term != 'intercept'")["coefficient"]
    nodes, train = (
        table("tree_nodes").set_index("node"),
        pd.read_parquet(study / "data/train.parquet"),
    )
    wanted = {
        "leaderboard": [board["cv_score"].min(), board["cv_score"].max()],
        "fold_scores": [10, folds.min(), folds.max()],
        "target": [train[results.target].min(), train[results.target].max()],
        "relations": [table("relations")["strength"].max()],
        "learning_curves": curve.iloc[[0, 2, 4]].to_numpy().flat,
        "complexity": varied.iloc[[0, -1]].to_numpy().flat,
        "lasso_path": [results.params_of("lasso")["alpha"], (lasso != 0).sum(), len(lasso)],
        "residuals": table("residuals")["residual"].quantile([0.25, 0.75, 0, 1]),
        "importance": table("importance")["score_increase"].nlargest(3),
    }
    said = {name: figures_in(text_of(study, f"#figure-{name} .shown")) for name in CAPTIONS}
    assert {name: said[name] for name in wanted} == {
        name: close_to(one) for name, one in wanted.items()
    }
    first = table("partial_dependence").pipe(lambda rows: rows[rows["column"] == rows["column"][0]])
    held = {
        "slices": [table("slices")["score"].max(), table("slices")["coverage"].min()],
        "tree": nodes.loc[[2, 3], "value"],
        "partial_dependence": [first["prediction"].min(), first["prediction"].max()],
        "coefficients": results.effects[1][:1],
    }
    for name, values in held.items():
        assert all(any([one] == close_to([value]) for one in said[name]) for value in values), name


def test_the_outlook_states_the_curve_that_is_drawn(study):
    curves = (
        load_table(study, "learning_curves").query("model != 'mean'").groupby("model", sort=False)
    )
    for place, (_, curve) in enumerate(curves, start=1):
        points = curve[["cv_score", "train_rows"]].iloc[[0, 2, 4]].to_numpy()
        said, gain = (
            text_of(study, f"#rows dd:nth-of-type({place})"),
            1 - points[2, 0] / points[1, 0],
        )
        assert figures_in(said) == close_to([*points.flat, abs(gain)])
        assert ("fell" if gain > 0 else "rose") in said


@pytest.mark.parametrize("family", ["ols", "ridge", "lasso"])
def test_drawn_effects_have_the_models_signs(family):
    frame = houses(400).assign(year=np.arange(400) % 7 + 1976)
    frame["y"] += (frame["year"] - 1970) * frame["a"] - 3 * frame["b"]
    run = run_on(frame, models={family: {"degree": 2}}, cv={"folds": 3})
    [axes] = models.coefficients(Results(run.after("cross_validate"))).axes
    drawn = {
        text.get_text(): bar.get_width() for text, bar in zip(axes.texts, axes.patches, strict=True)
    }

    def mean(**changes):
        return run.pipeline(family).predict(run.split.train.assign(**changes)).mean()

    for name in ("a", "b", "year"):
        values, step = run.split.train[name], run.split.train[name].std() / 2
        change = mean(**{name: values + step}) - mean(**{name: values - step})
        assert drawn.pop(name) == approx(change, rel=0.01)
    assert len(drawn) == 2
    for label, size in drawn.items():
        level, reference = label.removeprefix("kind:\n").split(" vs ")
        assert size == approx(mean(kind=level) - mean(kind=reference))
    assert "a × year" in run.coefficients(family)["label"].tolist()


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    """A file with a title, an empty row, a cell of two lines, and gaps that are written NA."""
    frame = houses().assign(Id=range(1001, 1201), built=np.arange(200) % 40 + 1960, extra=1.5)
    frame["town"] = [f"town{at % 20}" for at in range(200)]
    frame["y"] += 30 * (frame["built"] > 1979) + 15 * (np.arange(200) % 20 < 3)
    frame.loc[150, ["y", "kind"]] = 99, "mill"
    frame.loc[3, "kind"], frame.loc[::9, "b"] = "two\nlines", np.nan
    lines = frame.to_csv(index=False, na_rep="NA").splitlines()
    path = tmp_path_factory.mktemp("listed") / "houses.csv"
    path.write_text("\n".join(["Sales of 2020", "", *lines[:50], "", *lines[50:]]) + "\n")
    settings = {
        "features": {"drop": "extra", "derive": {"square": "a * a"}},
        "models": {"ols": {"degree": 1}, "tree": {"max_depth": 3, "min_samples_leaf": 5}},
        "split": {"test_size": 0},
    }
    run = run_study(Study.model_validate({"data": str(path), "target": "y"} | settings))
    yield run.after("report"), path


def test_a_worst_row_has_its_line_and_its_identifier(listed):
    folder, path = listed
    line, identifier = re.match(r"(\d+)Id = (\d+)", text_of(folder, "#worst-rows .place")).groups()
    assert identifier == "1151"
    assert ",1151," in path.read_text().splitlines()[int(line) - 1]


def test_a_branch_says_where_gaps_go():
    frame = houses().assign(b=lambda one: one["b"].mask(one.index % 4 == 0))
    root = run_on(frame, models={"tree": {"max_depth": 1}}).rows("tree_nodes", "tree").iloc[0]
    assert (root["column"], "or missing" in root["left"], "missing" in root["right"]) == (
        "b",
        True,
        False,
    )


def test_gaps_are_counted_once(listed):
    [message] = load_table(listed[0], "audit").query("kind == 'missing'")["message"]
    assert figures_in(message) == close_to([23, 0.12])
    assert "'NA' is read as a gap" in message


def test_branches_terms_and_methods_are_in_words(listed):
    nodes = load_table(listed[0], "tree_nodes").set_index("node")[["column", "left", "right"]]
    assert nodes.loc[1].tolist() == ["built", "up to 1979", "over 1979"]
    assert sorted(re.findall(r"town\d+", nodes.at[3, "right"])) == ["town0", "town1", "town2"]
    inside, methods = (text_of(listed[0], part) for part in ("#inside", "#methods"))
    assert "kind=mill †" in inside
    assert "kind=loft †" not in inside
    assert "no term: kind=flat and town=town0." in inside
    for said in (
        "left out Id.",
        "had extra",
        "square = a * a",
        "missing in b.",
        "Learning 52, 239",
    ):
        assert said in methods


@given(st.lists(st.floats(-1e6, 1e6) | st.integers(0, 3).map(float), min_size=1, max_size=60))
def test_bins_hold_every_row_in_order(values):
    bins = binned(np.array(values))
    assert bins["rows"].sum() == len(values)
    assert bins["bulk"].any()
    assert bins["low"].is_monotonic_increasing


def test_the_bulk_keeps_its_shape_beside_an_outlier():
    bins = binned(np.append(np.random.RandomState(0).lognormal(size=2000), 1e6))
    assert bins["rows"].max() < 300
    assert bins.iloc[-1].tolist()[1:] == [approx(1e6), 1, False]


def test_bias_and_variance_rest_on_every_row_and_give_their_noise():
    run = run_on(
        houses(150, noise=1), features={"use": "b"}, models={"ols": {"degree": [1, 2, 12]}}
    )
    parts = run.rows("bias_variance", "ols")
    total = parts["bias2"] + parts["variance"]
    assert total.idxmin() == run.rows("bias_variance", "ols", degree=2).index.item()
    assert total.min() ** 0.5 == approx(run.summary["expected_rmse"], rel=0.05)
    assert (parts["se"] / total).between(0.05, 1).all()
