import subprocess
import sys

import pandas as pd
import pytest
from bs4 import BeautifulSoup

from foldwise.fitting import curves
from foldwise.report import page
from foldwise.report.methods import source_name
from foldwise.report.results import Results


def text_of(folder, selector="body"):
    found = BeautifulSoup(page.render_page(folder), "html.parser").select(selector)
    return " ".join(" ".join(one.get_text() for one in found).split())


def test_it_opens_with_the_winner_and_its_error(study):
    results = Results(study)
    summary, answer = results.summary, text_of(study, "#answer")
    low, high = summary["expected_rmse_interval"]
    assert answer.startswith(
        f"Use {summary['winner']}. It typically misses {results.target} by about "
        f"{summary['typical_miss']:.2f}, and by at most {summary['miss_at_level']:.2f} for 9 rows"
    )
    misses = results.table("residuals")["residual"].abs()
    assert (misses <= summary["miss_at_level"] * (1 + 1e-9)).mean() == pytest.approx(0.9, abs=0.01)
    assert f"{summary['expected_rmse']:.2f} (95% interval {low:.2f} to {high:.2f})" in answer
    assert f" best {summary['expected_rmse']:.2f} " in text_of(study, "tr.best")
    qualified = text_of(study, "#qualifications")
    assert f"{2 * summary['prediction_interval']['half_width']:.2f} wide" in qualified
    assert f"covers {summary['coverage']:.0%} of the test rows" in qualified
    assert "broken: " in qualified
    assert "n_neighbors = 5000" in qualified


def test_the_page_is_the_same_anywhere(study, edited):
    html = page.render_page(edited.folder)
    assert html == (study / "report.html").read_text("utf-8")
    assert "odd.csv" in html
    assert str(study.parents[1]) not in html


def test_the_page_imports_nothing_heavy():
    check = "import sys, foldwise.report.page; print({'matplotlib', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


def test_it_knows_how_many_rows_the_curves_probe():
    assert page.PROBE_ROWS == curves.PROBE_ROWS


def test_heights_names_the_redundant_pair(heights):
    said = text_of(heights, ".redundant")
    assert "In with_cm, only 1 of the 2 terms" in said
    assert "redundant with one another: Height(Inches), Height(cm)." in said
    assert "Test RMSE" not in text_of(heights, "#leaderboard")
    assert "No test set was held out." in text_of(heights, "#methods-paragraph")
    assert "a sample of 5,000 of the 25,000 training rows" in text_of(heights, "#residuals")


def test_the_levels_of_a_category_are_not_listed_as_redundant_columns(study, typed):
    said = text_of(study, ".redundant")
    assert f"each follows from the rest: {typed[1]}." in said
    assert "redundant with one another: inches, cm." in said


def test_questions_stand_beside_the_answer(edited):
    findings = {"kind": "leak", "message": ["Is it known?", "A note."], "question": [True, False]}
    findings["column"] = "a"
    edited.table("audit", lambda _: pd.DataFrame(findings))
    beside = text_of(edited.folder, "#answer + #questions")
    assert "Is it known?" in beside
    assert "A note." not in beside


@pytest.mark.parametrize(
    ("changes", "selector", "expected"),
    [
        ({"beats_floor": False}, "#answer", "No model clearly beats predicting the mean"),
        ({"winner": "mean", "params": {}}, "#answer", "Use the mean"),
        ({"tied": ["mean", "curve"], "unclear": []}, "#answer", "It ties with mean and curve."),
        ({"tied": ["mean", "curve"]}, "#choice", "set final.model to mean"),
        ({"tied": ["mean", "curve"]}, "#methods", "It tied with mean and curve."),
        ({"final": {"model": "broken"}}, "#answer", "final.model is broken, which failed"),
        ({"cv_rmse": 1e-15, "expected_rmse": 1e-15}, "#answer", "exactly: its RMSE is 0"),
        ({"edges": ["C = 9 is the highest value tried"]}, "header", "C = 9 is the highest"),
        ({"simplest": {"model": "curve", "params": {}}}, "header", "of the best is curve, with"),
        ({"test_score": 95, "test_score_interval": [90, 99]}, "#answer", "their RMSE is 95.00, ag"),
        ({"design": {"group": "site"}}, "#methods", "the same site were never split apart"),
        ({"design": {"time": "day"}}, "#methods", "The latest 30 rows by day"),
        ({"design": {"copies_together": True}}, "#methods", "near-copies of a row"),
        ({"design": {"repeats": 3}}, "#methods", "10-fold cross-validation, repeated 3 times"),
        ({"design": {"leave_one_out": True}}, "#methods", "leave-one-out cross-validation"),
        ({"design": {"leave_one_out": True}}, "#rows", "use ten folds"),
        ({"models": {"tree": {"searched_rows": 99}}}, "header", "a sample of 99 of the 120"),
        ({"explained": {"importance_rows": 9}}, "#reliance", "a sample of 9 of the 30 test rows"),
        (
            {"models": {"tree": {"slow": True, "default_search": True}}},
            "#rows",
            "only some of the folds",
        ),
        ({"explained": {"source_columns": 600}}, "#reliance", "of 600 columns"),
        (
            {"models": {"tree": {"slow": True, "searched_rows": 9000}}},
            "#rows",
            "training error of tree is measured on at most 2,000 rows",
        ),
    ],
)
def test_it_says_what_happened(edited, changes, selector, expected):
    assert expected not in text_of(edited.folder, selector)
    edited.summary(**changes)
    assert expected in text_of(edited.folder, selector)


def test_it_counts_the_folds_that_an_unclear_model_lost(edited):
    edited.table("leaderboard", lambda board: board.replace({"verdict": {"unclear": "worse"}}))
    edited.leaderboard("lasso", verdict="unclear", folds_lost=7)
    assert "Of 10 folds against the winner, lasso lost on 7." in text_of(edited.folder, "header")


def test_it_says_when_trees_see_a_sample(edited):
    edited.leaderboard("tree", family="forest", params='{"max_samples": 20000}')
    assert "Each tree of tree was fitted on a sample of 20,000 rows" in text_of(edited.folder)


def test_coefficients_are_said_to_be_on_the_transformed_scale(edited, typed):
    edited.summary(provenance={"settings": {"target_transform": "log"}})
    for figure in ("coefficients", "lasso_path"):
        assert f"on the scale of log({typed[-1]})" in text_of(edited.folder, f"#figure-{figure}")


def test_a_section_that_does_not_apply_is_left_out(edited):
    assert "What it relies on" in text_of(edited.folder)
    (edited.folder / "figures" / "importance.png").unlink()
    assert "What it relies on" not in text_of(edited.folder)


@pytest.mark.parametrize(
    "source",
    [
        {"path": "/home/ann/private/a.csv"},
        {"path": "C:\\Users\\ann\\a.csv"},
        {"url": "https://ann:secret@example.org/private/a.csv?token=secret"},
    ],
)
def test_a_source_is_named_by_its_file_alone(source):
    unset = dict.fromkeys(["path", "url", "sklearn", "openml", "generate"])
    assert source_name(unset | source) == "a.csv"
