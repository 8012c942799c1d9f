"""How errors grow with the lead, which is 1 for the first time after a fit's training rows."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from foldwise.splitting.split import Split
from foldwise.splitting.weights import mean_of

GROWING_SHARES = (0.02, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 0.99, 1)
POWERS = (1, 2)  # as in a random walk, and as under a trend that was missed


def fold_leads(split: Split, rows: np.ndarray) -> np.ndarray:
    times = pd.factorize(split.train[split.roles.time], sort=True)[0][rows]
    return (
        times
        - pd.Series(times).groupby(split.folds.labels[0, rows]).transform("min").to_numpy()
        + 1
    )


def leads_of_test_rows(split: Split, horizon: int | None) -> np.ndarray:
    times = pd.factorize(split.test[split.roles.time], sort=True)[0]
    return (times % horizon if horizon else times) + 1


@dataclass(frozen=True)
class Growth:
    """At the folds' `reach`, this `share` of the variance grows with a `power` of the lead."""

    reach: int
    share: float
    power: int

    @classmethod
    def likeliest(cls, leads: np.ndarray, sizes: np.ndarray, weights: np.ndarray) -> "Growth":
        """Under Laplace's law, which one large error does not sway."""
        distinct, lead = np.unique(leads, return_inverse=True)
        totals, counts = np.bincount(lead, weights * sizes), np.bincount(lead, weights)

        def surprise(growth: Growth) -> float:
            factors = growth(distinct)
            return float(mean_of(np.log(factors), counts) + np.log((totals / factors).sum()))

        reach = int(distinct[-1])
        return min((cls(reach, *one) for one in product(GROWING_SHARES, POWERS)), key=surprise)

    def __call__(self, leads: np.ndarray) -> np.ndarray:
        """The size of errors, as a multiple of that at the reach."""
        ahead = np.clip(leads, 1, 1e15) / self.reach
        # The shorter the folds, the less they rule out of what comes after them.
        unseen = np.where(ahead > 1, 1 + (ahead - 1) / self.reach**0.5, 0)
        return np.sqrt(np.maximum(1 - self.share + self.share * ahead**self.power, unseen))
