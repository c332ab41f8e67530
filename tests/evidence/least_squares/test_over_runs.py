"""The pooled curve of ODAT-SE runs."""

import numpy as np
import pytest

from mevid.estimators.ladder import peak
from mevid.evidence.least_squares.over_runs import _around


@pytest.mark.parametrize("seed", range(20))
def test_the_points_around_some_betas_give_the_values_of_the_whole_ladders(seed):
    rng = np.random.default_rng(seed)
    beta = np.geomspace(0.01, 100, 60) * rng.choice([1, 1.3], (8, 1))
    value, fx_mean = 20 * np.log(beta) - 3 * beta + rng.normal(0, 0.01, beta.shape), 3 + 0 * beta
    for run in range(4):
        value[run, slice(*np.sort(rng.integers(60, size=2)))] = np.nan
        end = rng.integers(1, 60)
        beta[run + 2, end:] = value[run + 2, end:] = np.nan
    curve = peak.Curve(beta, value, fx_mean, 20)
    betas = rng.choice(beta[-1]) * np.array([1, 1.05, 1.5])
    near = _around(curve, betas)
    assert near.beta.shape[1] < 30
    for one in betas:
        np.testing.assert_array_equal(peak.at(near, one).value, peak.at(curve, one).value)
