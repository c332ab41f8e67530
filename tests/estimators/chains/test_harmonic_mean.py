import numpy as np
import pytest
from scipy import stats

from mevid.estimators.chains.harmonic_mean import log_evidence


@pytest.mark.parametrize("offset", [0, -37_000])
def test_it_is_the_weighted_harmonic_mean(offset):
    rng = np.random.default_rng(0)
    log_likelihood, weight = rng.normal(size=500), rng.integers(1, 9, 500)
    expected = np.log(stats.hmean(np.exp(log_likelihood), weights=weight)) + offset
    assert log_evidence(log_likelihood + offset, weight) == pytest.approx(expected, abs=1e-9)


def test_it_gives_the_evidence_where_the_likelihood_is_wider_than_the_prior():
    # The prior is N(0, 1), and one observation of 0 has a standard deviation of 3.
    draws = np.random.default_rng(1).normal(0, np.sqrt(0.9), 20_000)
    found = log_evidence(stats.norm.logpdf(0, draws, 3), np.ones(len(draws)))
    assert found == pytest.approx(stats.norm.logpdf(0, 0, np.sqrt(10)), abs=2e-3)
