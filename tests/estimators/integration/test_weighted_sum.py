"""The sum, its error and its peak, for importance samples of a known Gaussian integral."""

import numpy as np
import pytest
from scipy import stats

from mevid.estimators.integration.likelihood import Likelihood
from mevid.estimators.integration.weighted_sum import WeightedSum


def sample(rng, width=1.0, count=2000):
    """For the misfit 3 + x^2, whose Z is sqrt(pi / beta) exp(-3 beta)."""
    x = rng.normal(0, width, count)
    log_weight = -stats.norm.logpdf(x, 0, width) - np.log(count)
    return WeightedSum(3 + x**2, log_weight, np.zeros(count, int))


def test_the_error_of_unequal_batches_is_their_true_spread():
    rng = np.random.default_rng(0)
    sums = [
        WeightedSum.average([sample(rng, 0.8, 500), sample(rng, 3)], np.array([3, 1])).at(1)
        for _ in range(400)
    ]
    misses = np.array([one.log_z for one in sums]) - (np.log(np.pi) / 2 - 3)
    assert np.sqrt(np.mean(misses**2)) == pytest.approx(np.mean([s.error for s in sums]), rel=0.1)


def test_a_proposal_that_is_too_narrow_is_unsound():
    total = sample(np.random.default_rng(0))
    assert total.at(1).is_sound
    assert not total.at(0.02).is_sound


def test_the_peak_is_where_the_exact_curve_has_it():
    total = sample(np.random.default_rng(0), count=50_000)
    beta = Likelihood(1, 5.0).peak_beta(total.misfit, total.log_weight)
    assert beta == pytest.approx((5 - 0.5) / 3, rel=0.002)
