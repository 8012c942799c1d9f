"""The error to expect of the winner on new rows."""

import json

import numpy as np

from foldwise.evaluation.bootstrap import Estimate, Selection
from foldwise.evaluation.standings import Standings
from foldwise.fitting.record import Record


def expected_errors(standings: Standings, seed: int) -> dict[str, Estimate]:
    """By measure: its pooled out-of-fold score, corrected for its having been picked."""
    records, winner = standings.distinct, standings.winner
    shared = min(len(record.block_weights) for record in records)
    scored = np.flatnonzero(np.all([record.block_weights[:shared] for record in records], axis=0))
    weights = winner.block_weights[scored]
    selection = Selection(weights, seed)

    def losses_of(record: Record) -> np.ndarray:
        """As if on the winner's rows, where a sample stood for them in one search."""
        return record.block_score[:, scored] * (weights / record.block_weights[scored])

    def own_optimism(record: Record) -> float:
        fitted = np.isfinite(record.cv_score)
        return selection.optimism(losses_of(record)[fitted], int(fitted[: record.best].sum()))

    def inherited(record: Record) -> float:
        """A blend's members were picked on the very folds that score it."""
        if record.family != "blend":
            return 1.0
        shares = json.loads(record.params[0])["weights"]
        return sum(shares[one.name] * own_optimism(one) for one in records if one.name in shares)

    pool = [losses_of(one)[np.isfinite(one.cv_score)] * inherited(one) for one in records]
    leader = losses_of(winner)[None, winner.best] * inherited(winner)
    factor = inherited(winner) * selection.optimism(np.concatenate([leader, *pool]), leader=0)
    # RMSE beside another metric is taken to be flattered by as much as the metric's score is.
    factors = {"score": factor, "rmse": standings.scoring.of_sums(factor, 1) ** 2}
    return {
        name: selection.estimate(
            getattr(winner, f"block_{name}")[winner.best, scored] * factors[name], measure
        )
        for name, measure in standings.scoring.measures.items()
    }
