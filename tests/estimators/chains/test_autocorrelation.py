import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy import signal

from mevid.estimators.chains import autocorrelation


def ar1(correlation, count, seed=0):
    """A series of variance 1, whose autocorrelation time is (1 + c) / (1 - c)."""
    noise = np.random.default_rng(seed).normal(0, np.sqrt(1 - correlation**2), count)
    return signal.lfilter([1], [1, -correlation], noise)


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
