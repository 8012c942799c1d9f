import numpy as np
import pytest
from benchmarks.dependence import SERIES, in_groups, in_time
from pytest import approx

from foldwise.evaluation.dependence import Dependence
from foldwise.evaluation.leads import Growth


def test_rows_that_err_together_count_as_their_clusters():
    random, cluster = np.random.RandomState(0), np.arange(2000) % 8
    alone, shared = random.normal(size=2000), random.normal(size=8)[cluster]
    assert Dependence.of(alone, np.ones(2000), cluster).widening(0.9) == approx(1, abs=0.01)
    together = Dependence.of(shared, np.ones(2000), cluster)
    assert (together.rows, together.widening(0.9)) == approx((8, 1.895 / 1.645), abs=1e-3)


@pytest.mark.parametrize("power", [0, 0.5, 1])
def test_the_growth_of_errors_is_learned(power):
    leads = np.arange(20_000) % 25 + 1
    sizes = np.abs(np.random.RandomState(0).normal(size=len(leads))) * leads**power
    growth = Growth.likeliest(leads, sizes, np.ones(len(leads)))
    assert growth(np.array([4, 25])) == approx([(4 / 25) ** power, 1], rel=0.1)


@pytest.mark.parametrize("kind", [*SERIES, "groups"])
def test_the_next_period_or_group_is_covered(kind, tmp_path):
    """A short form of benchmarks/dependence.py."""
    simulate, models = (in_time, "last, season, ols") if kind in SERIES else (in_groups, "ols")
    runs = [simulate(kind, seed, tmp_path, models=models) for seed in range(20)]
    covered, _, error_held, _ = np.mean(runs, axis=0)
    assert 0.85 <= covered <= 0.97
    assert error_held >= 0.8
