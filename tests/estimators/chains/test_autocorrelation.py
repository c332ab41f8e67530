import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal, stats

from mevid.estimators.chains import autocorrelation


def ar1(correlation, count, seed=0):
    """A series of variance 1, whose autocorrelation time is (1 + c) / (1 - c)."""
    noise = np.random.default_rng(seed).normal(0, np.sqrt(1 - correlation**2), count)
    return signal.lfilter([1], [1, -correlation], noise)


def rank_r_hat(chains):
    return autocorrelation.rank_r_hat(list(chains), [np.ones(len(chain)) for chain in chains])


@pytest.mark.parametrize("count", [60_000, 300_000], ids=["whole", "in batches"])
@pytest.mark.parametrize("correlation", [0, 0.5, 0.9])
def test_the_variance_of_an_ar1_mean(correlation, count):
    exact = (1 + correlation) / (1 - correlation) / count
    found = [autocorrelation.variance_of_mean(ar1(correlation, count, seed)) for seed in range(8)]
    assert np.mean(found) == pytest.approx(exact, rel=0.1)


def test_the_effective_size_agrees_with_arviz():
    series = ar1(0.8, 20_000)
    expected = array_stats.ess(series[None], method="identity")
    found = autocorrelation.effective_size(series, np.ones(len(series)))
    assert found == pytest.approx(expected, rel=0.05)


def test_negative_autocorrelation_earns_nothing():
    assert autocorrelation.effective_size(ar1(-0.7, 5000), np.ones(5000)) == pytest.approx(5000)


def test_a_short_or_constant_series_has_one_effective_draw():
    assert np.isnan(autocorrelation.variance_of_mean(np.arange(3.0)))
    assert autocorrelation.effective_size(np.arange(3.0), np.ones(3)) == 1
    assert autocorrelation.effective_size(np.ones(100), np.ones(100)) == 1


def test_the_variance_of_a_weighted_mean_of_independent_draws():
    series, weight = ar1(0, 50_000), np.random.default_rng(1).geometric(0.3, 50_000)
    mean, variance = autocorrelation.weighted_mean(series, weight)
    assert mean == pytest.approx(np.repeat(series, weight).mean())
    assert variance == pytest.approx(weight @ weight / weight.sum() ** 2, rel=0.1)


def test_coarse_ranks_follow_the_true_ones():
    series = np.random.default_rng(2).standard_cauchy(5000)
    assert np.corrcoef(autocorrelation.ranks(series), stats.rankdata(series))[0, 1] > 0.98


@pytest.mark.parametrize("shift", [0, 0.5, 3])
def test_r_hat_is_the_unsplit_one_of_arviz_on_ranks_but_for_a_factor_in_n(shift):
    chains = np.random.default_rng(3).standard_cauchy((4, 1000)) + shift * np.arange(4)[:, None]
    classical = array_stats.rhat(stats.rankdata(chains).reshape(4, -1), method="identity")
    assert rank_r_hat(chains) == pytest.approx(classical * np.sqrt(1000 / 999), rel=1e-9)


def test_r_hat_counts_weights():
    chain = ar1(0, 4000)
    assert rank_r_hat([chain, chain]) == 1
    # The weights keep the two halves of a uniform distribution of ranks: B / W = (1/8) / (1/48).
    halves = [1.0 * (chain > np.median(chain)), 1.0 * (chain < np.median(chain))]
    assert autocorrelation.rank_r_hat([chain, chain], halves) == pytest.approx(np.sqrt(7), rel=1e-3)
