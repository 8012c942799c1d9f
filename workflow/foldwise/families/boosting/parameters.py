"""LightGBM's parameters under any of their names, so that each accepted one takes effect."""

from functools import cache

from lightgbm import LGBMRegressor
from lightgbm.basic import _ConfigAliases  # it has no public list of them

from foldwise.families.boosting.training import REPEATABLE
from foldwise.search.problem import Params

ALWAYS = """
    boosting_type objective n_estimators learning_rate num_leaves max_depth min_child_samples
    min_child_weight min_split_gain subsample colsample_bytree feature_fraction_bynode reg_alpha
    reg_lambda max_delta_step extra_trees path_smooth linear_tree max_bin min_data_in_bin
    subsample_for_bin data_sample_strategy boost_from_average reg_sqrt zero_as_missing random_state
    monotone_constraints interaction_constraints feature_contri max_bin_by_feature
    cegb_penalty_split use_quantized_grad
"""
NEEDS: dict[str, tuple[str, tuple[object, ...]]] = {
    name: (other, values)
    for names, other, values in (
        (
            "drop_rate max_drop skip_drop uniform_drop xgboost_dart_mode drop_seed",
            "boosting_type",
            ("dart",),
        ),
        ("top_rate other_rate", "data_sample_strategy", ("goss",)),
        ("linear_lambda", "linear_tree", (True,)),
        ("alpha", "objective", ("huber", "quantile")),
        ("fair_c", "objective", ("fair",)),
        ("poisson_max_delta_step", "objective", ("poisson",)),
        ("tweedie_variance_power", "objective", ("tweedie",)),
        ("extra_seed", "extra_trees", (True,)),
        ("subsample_freq bagging_seed", "subsample", ()),
        ("feature_fraction_seed", "colsample_bytree", ()),
        ("monotone_constraints_method monotone_penalty", "monotone_constraints", ()),
    )
    for name in names.split()
}
"""What a parameter needs to have any effect: another one, at one of these values or at any."""
FIXED = (*REPEATABLE, "force_row_wise")  # these would only make results vary


@cache
def main_names() -> dict[str, str]:
    """By each name of a parameter that is offered: the one that `LGBMRegressor` gives it."""
    offered = {*ALWAYS.split(), *NEEDS, *FIXED}
    sets = _ConfigAliases._get_all_param_aliases().values()
    return {name: main for names in sets for main in offered.intersection(names) for name in names}


def by_main_name(params: Params) -> Params:
    named: dict[str, str] = {}
    for name in params:
        if (other := named.setdefault(main_names().get(name, name), name)) != name:
            raise ValueError(f"{other} and {name} are one parameter. Give one of them.")
    return {main: params[name] for main, name in named.items()}


def require_effect(grid: dict[str, list[object]]) -> None:
    """A grid may hold some candidates in which a parameter is idle, but not only those."""
    grid = by_main_name(grid)
    if "goss" in grid.get("boosting_type", []):
        grid["data_sample_strategy"] = ["goss"]
    for name, (other, values) in NEEDS.items():
        if name in grid and not any(one in values or not values for one in grid.get(other, [])):
            wanted = f": {' or '.join(str(one).lower() for one in values)}" if values else ""
            raise ValueError(
                f"{name} has no effect without {other}{wanted}. Add that, or remove it."
            )


def regressor(params: Params, seed: int) -> LGBMRegressor:
    own = {name: value for name, value in by_main_name(params).items() if name not in FIXED}
    bagging = {"subsample_freq": 1} if own.get("subsample", 1) != 1 else {}
    settings: Params = {"random_state": seed} | bagging | own | REPEATABLE
    return LGBMRegressor(**settings)
