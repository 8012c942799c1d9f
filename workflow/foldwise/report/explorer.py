"""The geometry of the page's degree slider, in percent of the plot so that it fits any screen."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foldwise.report.limits import Limits, curve_limits, padded, round_ticks
from foldwise.report.results import Results
from foldwise.wording import number

OUT_OF_SIGHT = 1000


@dataclass(frozen=True)
class Plot:
    x: Limits
    y: Limits

    def across(self, values: Any) -> np.ndarray:
        return 100 * (np.asarray(values, float) - self.x[0]) / (self.x[1] - self.x[0])

    def down(self, values: Any) -> np.ndarray:
        shares = 100 * (self.y[1] - np.asarray(values, float)) / (self.y[1] - self.y[0])
        return shares.clip(-OUT_OF_SIGHT, OUT_OF_SIGHT)

    def places(self, x: pd.Series, y: pd.Series) -> list[str]:
        pairs = zip(self.across(x), self.down(y), strict=True)
        return [f"{across:.2f},{down:.2f}" for across, down in pairs if np.isfinite(down)]


def explorer(results: Results) -> dict[str, Any] | None:
    """For the best model that has one numeric feature and was tried at several degrees."""
    varied = (model for model, rows in results.curves.items() if rows["degree"].nunique() > 1)
    if not (model := next(varied, None)):
        return None
    curves, feature = results.curves[model], results.only_feature(model)
    train, test = results.points_of(feature)
    points = pd.concat([train, test])
    plot = Plot(padded([*curves["x"], *test["x"]], 0.005), curve_limits(points["target"]))
    scores = results.of_model("complexity", model).drop_duplicates("params").set_index("params")
    steps = [
        {
            "degree": int(rows["degree"].iloc[0]),
            "best": bool(rows["best"].iloc[0]),
            "line": " ".join(plot.places(rows["x"], rows["prediction"])),
            "train_score": scores.at[params, "train_score"],
            "cv_score": scores.at[params, "cv_score"],
        }
        for params, rows in curves.groupby("params", sort=False)
    ]
    x_ticks, y_ticks = round_ticks(*plot.x), round_ticks(*plot.y)
    return {
        "model": model,
        "feature": feature,
        "steps": steps,
        "start": [step["best"] for step in steps].index(True),
        "train": plot.places(train["x"], train["target"]),
        "test": plot.places(test["x"], test["target"]),
        "seen": plot.across([train["x"].min(), train["x"].max()]).round(2),
        "x_ticks": _labelled(x_ticks, plot.across(x_ticks)),
        "y_ticks": _labelled(y_ticks, plot.down(y_ticks)),
    }


def _labelled(ticks: list[float], places: np.ndarray) -> list[tuple[str, float]]:
    labels = [number(tick, 12).replace(",", "") for tick in ticks]
    return list(zip(labels, places.round(2).tolist(), strict=True))
