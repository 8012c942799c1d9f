"""The tables that each step writes, with their columns. One that does not apply has no rows."""

LEFT_OUT = ".left_out.txt"  # beside predictions, if some rows of their file got none
REMARKS = ".remarks.txt"  # and if the rows have targets, or have shifted
MODEL_FILES = tuple(
    f"models/{{item}}/{name}" for name in ("model.joblib", "fit.json", "scores.npz")
)
TABLES = {
    "audit": {
        "audit": "kind column rows message question",
        "target_distribution": "low high rows bulk",
        "relations": "column strength value label target",
        "map": "longitude latitude target",
    },
    "cross_validate": {
        "leaderboard": "model family params cv_rmse cv_se train_rmse test_rmse test_mae test_r2 "
        "gap_low gap_high verdict folds_lost simplest_params note cv_score train_score test_score "
        "expected_score",
        "candidates": "model params cv_rmse cv_sd rank note cv_score",
        "fold_scores": "model params fold rmse score from to",
        "slices": "column value rows score bias coverage",
        "learning_curves": "model train_rows train_rmse cv_rmse cv_se train_score cv_score",
        "more_rows": "model outlook from_rows to_rows gain",
        "complexity": "model params parameter value direction train_rmse cv_rmse cv_se best "
        "train_score cv_score",
        "bias_variance": "model params bias2 variance noise se",
        "fitted_curves": "model params degree best x prediction",
        "coefficients": "model term coefficient standardized vif label thin",
        "effects": "model column level reference effect",
        "designs": "model terms rank redundant kept references",
        "lasso_path": "model alpha term standardized",
        "tree_nodes": "model node rows value feature at_most column left right",
    },
    "explain": {
        "residuals": "row actual predicted residual",
        "worst_rows": "row actual predicted residual values identifier",
        "reasons": "row column value reason baseline prediction",
        "importance": "column rmse_increase se score_increase",
        "partial_dependence": "column value label prediction",
        "words": "column word effect rows",
        "points": "feature set x target",
    },
}


def table_files(step: str) -> list[str]:
    return [f"tables/{name}.csv" for name in TABLES[step]]


def columns_of(table: str) -> list[str]:
    return next(tables[table] for tables in TABLES.values() if table in tables).split()
