"""Draw a study's figures from its tables."""

from collections.abc import Callable
from pathlib import Path

from foldwise.report.figures import comparison, complexity, data, models, winner
from foldwise.report.figures.canvas import Sheet, house_style, save
from foldwise.report.results import Results

Drawing = Callable[[Results], Sheet | None]
"""Named as its file is. Gives None for a study that it does not apply to."""

GROUPS: dict[str, list[Drawing]] = {
    "audit": [data.target, data.relations, data.map],
    "figures": [
        comparison.leaderboard,
        comparison.fold_scores,
        comparison.periods,
        complexity.learning_curves,
        complexity.complexity,
        complexity.bias_variance,
        winner.slices,
    ],
    "explain": [
        winner.residuals,
        winner.importance,
        winner.partial_dependence,
        models.fitted_curve,
        models.coefficients,
        models.lasso_path,
        models.tree,
    ],
}


def draw_figures(folder: Path, group: str) -> list[Path]:
    """Write the group's figures that apply, and delete those that no longer do."""
    results, written = Results(folder), []
    with house_style():
        for draw in GROUPS[group]:
            path = results.figure_path(draw.__name__)
            if (figure := draw(results)) is None:
                path.unlink(missing_ok=True)
            else:
                save(figure, path)
                written.append(path)
    return written
