import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from tests.studies import run_on
from tests.time.test_forecasts import IN_SERIES, stores

from foldwise.report.figures import GROUPS, comparison, complexity, draw_figures, models, winner
from foldwise.report.figures.canvas import DPI, SMALLEST, TILE, house_style
from foldwise.report.results import Results

DRAWINGS = [draw for group in GROUPS.values() for draw in group if draw is not comparison.periods]
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def styled():
    with house_style():
        yield


def words_in(figure):
    """What the figure says, but for its ticks, which exist beyond the axes too."""
    FigureCanvasAgg(figure).draw()
    axes = [axis for panel in figure.axes for axis in (panel.xaxis, panel.yaxis)]
    ticks = {text for axis in axes for tick in axis.majorTicks for text in tick.findobj(Text)}
    return [text for text in figure.findobj(Text) if text.get_text() and text not in ticks]


def said_by(figure):
    return [text.get_text() for text in words_in(figure)]


def test_every_figure_is_a_file(study):
    names = {path.stem for path in (study / "figures").iterdir()}
    assert names == {draw.__name__ for draw in DRAWINGS}


@pytest.mark.parametrize("draw", DRAWINGS)
def test_long_names_stay_inside_their_tile_and_can_be_read(study, typed, draw, monkeypatch):
    results, long = Results(study), "W" * 60 + " and then some"
    monkeypatch.setattr(Results, "target", long)
    for name in ("relations", "importance", "partial_dependence", "coefficients", "lasso_path"):
        results.table(name).replace(typed[0], long, inplace=True)
    figure = draw(results)
    for text in words_in(figure):
        box, tile = text.get_window_extent(), TILE * DPI
        assert figure.bbox.padded(1).count_contains(box.corners()) == 4, text
        assert (box.x0 + 1) // tile == (box.x1 - 1) // tile, text
    assert min(text.get_size() for text in figure.findobj(Text) if text.get_text()) >= SMALLEST
    assert all(axes.get_xlabel() for axes in figure.axes[:1] if axes.axison)


def test_names_are_drawn_as_typed(study, typed):
    words = words_in(winner.importance(Results(study)))
    assert {*typed[:2]} <= {text.get_text() for text in words}
    assert not any(text.get_parse_math() for text in words)


def test_a_figure_that_no_longer_applies_is_deleted(edited, study):
    edited.table("map", lambda rows: rows.head(0))
    written = draw_figures(edited.folder, "audit")
    assert [path.name for path in written] == ["target.png", "relations.png"]
    assert not (edited.folder / "figures" / "map.png").exists()
    assert (edited.folder / "figures" / "tree.png").exists()
    assert written[0].read_bytes() == (study / "figures" / "target.png").read_bytes()


def test_the_data_is_drawn_before_any_model_is_fitted(edited):
    (edited.folder / "summary.json").unlink()
    assert len(draw_figures(edited.folder, "audit")) == 3


def test_a_wild_fold_is_written_out_and_flattens_nothing(edited):
    def one_wild(scores):
        wild = (scores["params"] == '{"degree": 9}') & (scores["fold"] == 0)
        return scores.assign(score=scores["score"].mask(wild, 640))

    edited.table("fold_scores", one_wild)
    figure = comparison.fold_scores(Results(edited.folder))
    assert "640" in said_by(figure)
    assert figure.axes[0].get_xlim()[1] < 15


@pytest.mark.parametrize("score", [640, 1e150])
def test_a_wild_model_flattens_nothing(edited, score):
    edited.leaderboard("lasso", cv_score=score, cv_se=score, gap_low=-score, gap_high=np.inf)
    figure = comparison.leaderboard(Results(edited.folder))
    assert {"640", "1e150"} & {*said_by(figure)}
    assert all(np.ptp(axes.get_xlim()) < 15 for axes in figure.axes)


@pytest.mark.parametrize("score", [0.0, np.nan, np.inf, 1e150])
def test_curves_are_drawn_whatever_their_scores(edited, score):
    for table in ("learning_curves", "complexity"):
        edited.table(table, lambda rows: rows.assign(cv_score=score, train_score=score, cv_se=0.0))
    edited.table("bias_variance", lambda rows: rows.assign(bias2=score, variance=score))
    for draw in (complexity.learning_curves, complexity.complexity, complexity.bias_variance):
        assert "tree" in said_by(draw(Results(edited.folder)))


def test_of_many_folds_the_best_and_the_worst_are_drawn(edited):
    def many(scores):
        return (
            scores.drop(columns="score")
            .drop_duplicates(["model", "params"])
            .merge(pd.DataFrame({"score": np.linspace(0.5, 2, 2500)}), how="cross")
        )

    edited.table("fold_scores", many)
    drawn = comparison.fold_scores(Results(edited.folder)).axes[0].lines[0].get_xdata()
    assert (len(drawn), drawn.min(), drawn.max()) == (comparison.MOST_DOTS, 0.5, 2)


def test_of_many_coefficients_the_largest_are_drawn(edited):
    terms = pd.DataFrame({"model": "lasso", "term": [f"t{at}" for at in range(600)]})
    edited.table(
        "coefficients",
        lambda _: terms.assign(standardized=-np.arange(600.0), label=terms["term"], thin=False),
    )
    edited.table("effects", lambda rows: rows.head(0))
    said = said_by(models.coefficients(Results(edited.folder)))
    assert {"t599", "t585"} <= {*said}
    assert "t584" not in said


def test_each_model_has_its_own_colour_which_its_rank_does_not_change(edited):
    before = Results(edited.folder).colours
    edited.table("leaderboard", lambda board: board[::-1])
    assert Results(edited.folder).colours == before
    assert len({*before.values()}) == len(before)


def test_folds_in_time_are_labelled_by_their_dates():
    run = run_on(stores(), split=IN_SERIES, cv={"folds": 3}, models="season, ols")
    [axes] = comparison.periods(Results(run.after("report"))).axes
    said = [label.get_text() for label in axes.get_xticklabels()]
    assert said == ["2021-06-01", "2021-06-08", "2021-06-15"]
    assert "The score in each period" in (run.workspace.folder / "report.html").read_text()
