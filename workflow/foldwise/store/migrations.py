"""What earlier formats stored, as the code reads it now. The files themselves stay as they are."""

import math
from typing import Any

PREDICTS_OTHERWISE = {
    1: "default searches now keep to the possible values and near the training targets, and "
    "predictions from a log scale are no longer too low (see the changelog)"
}
"""By format: the fixes that change what a model of that format predicts once it is refitted."""


def upgraded_record(fit: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had only RMSE, and no weights."""
    if "cv_score" not in arrays:
        arrays["block_rmse"] = arrays.pop("block_errors")
        arrays["block_weights"] = arrays.pop("block_rows")
        arrays |= {f"{kind}_score": arrays[f"{kind}_rmse"] for kind in ("cv", "fold", "block")}
    return fit | arrays


def upgraded_summary(summary: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had only RMSE, and one width of interval: on a log scale, one ratio.

    Its saved forests were grown by scikit-learn, whose random draws differ from the kernel's.
    """
    if "final" not in summary:  # the mean was the only floor, and the training fit predicted
        if summary["design"]["time"]:
            summary["provenance"]["settings"]["final"] = {"rows": "train"}
        final = {"rows": "train", "target_range": summary["design"].get("target_range")}
        summary |= {"floor": "mean", "beats_floor": summary["beats_mean"], "by_lead": []}
        summary |= {"final": final | {"forecast": None}}
    if "metric" in summary:
        return summary
    for model in summary["provenance"]["settings"]["models"].values():
        model["engine"] = "sklearn" if model["family"] == "forest" else model["engine"]
    interval = summary["prediction_interval"]
    width, transform = interval["half_width"], interval["transform"]
    band: dict[str, Any] = {"low": [-width], "high": [width]}
    if transform:
        ratio = math.exp(min(width, 700))
        band = {"low": [1 / ratio - 1], "high": [ratio - 1], "power": 1}
        band["offset"] = int(transform == "log1p")
    return summary | {
        "metric": "rmse",
        "expected_score": summary["expected_rmse"],
        "expected_score_interval": summary["expected_rmse_interval"],
        "test_score": summary["test_rmse"],
        "test_score_interval": summary["test_rmse_interval"],
        "prediction_interval": interval | {"band": band},
    }
