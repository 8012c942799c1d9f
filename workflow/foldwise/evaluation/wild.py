"""How much of the winner's error lies in the rows that the audit names as wild."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.audit.wild import wild_rows
from foldwise.evaluation.standings import Standings


def wild_shares(standings: Standings) -> dict[str, dict[str, Any]]:
    """By column: its wild rows' share of the loss out of fold, and of that on the test rows."""
    winner, split = standings.winner, standings.split
    sets = {
        "cv": (split.train, standings.scoring, winner.out_of_fold[0]),
        "test": (split.test, standings.test_scoring, winner.on_test),
    }
    losses = {
        name: pd.Series(scoring.losses(predicted - scoring.target), rows.index).dropna()
        for name, (rows, scoring, predicted) in sets.items()
    }
    shares = {}
    for column in (split.roles.target, *winner.sources):
        if split.train[column].dtype.kind in "ifM":
            wild = wild_rows(pd.concat([split.train[column], split.test[column]]))
            own = {
                name: one[one.index.intersection(wild)] for name, one in losses.items() if len(wild)
            }
            if found := {name: one for name, one in own.items() if len(one) and losses[name].any()}:
                shares[column] = {
                    name: float(np.nan_to_num(one.sum() / losses[name].sum(), nan=1))
                    for name, one in found.items()
                }
    return shares
