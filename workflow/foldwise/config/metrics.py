"""The measures of error. Each is a loss for each row, whose weighted mean gives a score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

Array = Any  # numpy's, which a run with nothing to do must not have to import


@dataclass(frozen=True)
class Metric:
    """`loss` takes the errors (predicted minus actual) and the actual values.

    The score is the mean loss, or its `root`. The best constant is the target's `centre`, with each
    row weighted by its `emphasis`. `refuses` marks the targets that it cannot score, and `because`
    describes them. Under a `positive` metric, predictions have a floor above zero.
    """

    label: str
    spelled_out: str
    meaning: str
    loss: Callable[[Array, Array], Array]
    unit: Literal["target", "share", "none"] = "target"
    root: bool = False
    centre: Literal["mean", "median"] = "mean"
    emphasis: Callable[[Array], Array] | None = None
    positive: bool = False
    refuses: Callable[[Array], Array] | None = None
    because: str = ""

    @property
    def constant(self) -> str:
        """What to call the best constant."""
        return "best constant" if self.emphasis else self.centre


def _poisson_deviance(errors: Array, actual: Array) -> Array:
    from scipy.special import xlogy

    return 2 * (xlogy(actual, actual / (actual + errors)) + errors).clip(0)


METRICS = {
    "rmse": Metric(
        "RMSE",
        "root mean squared error",
        "an average error in which the large ones count for more",
        lambda errors, actual: errors**2,
        root=True,
    ),
    "mae": Metric(
        "MAE",
        "mean absolute error",
        "the average size of an error",
        lambda errors, actual: abs(errors),
        centre="median",
    ),
    "mape": Metric(
        "MAPE",
        "mean absolute percentage error",
        "the average size of an error, as a share of the actual value",
        lambda errors, actual: abs(errors / actual),
        unit="share",
        centre="median",
        emphasis=lambda actual: 1 / abs(actual),
        refuses=lambda actual: actual == 0,
        because="0",
    ),
    "poisson": Metric(
        "deviance",
        "mean Poisson deviance",
        "an error for counts and rates, which forgives more where more is expected",
        _poisson_deviance,
        unit="none",
        positive=True,
        refuses=lambda actual: actual < 0,
        because="negative",
    ),
}
RMSE = METRICS["rmse"]
