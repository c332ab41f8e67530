import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mevid.estimators.ladder.warm_start import annealed_noise, extrapolated

FLOOR, SHAPE, WALKERS = 0.5, 2, 100


def exact_log_z(beta):
    """Under the prior, f - FLOOR is gamma-distributed with a scale of 1."""
    return -FLOOR * beta - SHAPE * np.log1p(beta)


def ladder(first):
    """Exact columns for one run, which ends so cold that the mean of f is the floor."""
    beta = np.array([[first, 1.5 * first, 3 * first, 1e12]])
    fx_error = np.sqrt(SHAPE / WALKERS) / (1 + beta)
    return beta, exact_log_z(beta) - exact_log_z(first), FLOOR + SHAPE / (1 + beta), fx_error


@pytest.mark.parametrize("size", [WALKERS, np.nan], ids=["annealing", "exchange"])
@pytest.mark.parametrize("first", [0.01, 0.3, 1.4])
def test_a_gamma_distributed_f_is_extrapolated_exactly(first, size):
    start = extrapolated(*ladder(first), np.array([size]))
    curved_part = -exact_log_z(first) - first * (FLOOR + SHAPE / (1 + first))
    assert_allclose(start.log_z, exact_log_z(first))
    assert_allclose(start.noise, first * np.sqrt(SHAPE / WALKERS) / (1 + first))
    assert_allclose(start.bias, 0.6 * curved_part)


@pytest.mark.parametrize("first", [3, 10, 50])
def test_the_bias_covers_the_miss_of_a_cold_start(first):
    start = extrapolated(*ladder(first), np.array([WALKERS]))
    assert 0 < start.log_z - exact_log_z(first) < 3 * start.bias


def test_a_ladder_from_beta_zero_needs_nothing():
    assert_array_equal(extrapolated(*ladder(0.0), np.array([WALKERS])), np.zeros((3, 1)))


def test_the_slope_of_log_z_stands_in_for_a_missing_mean():
    beta, log_z, *_ = ladder(0.01)
    unknown = np.full(beta.shape, np.nan)
    start = extrapolated(beta, log_z, unknown, unknown, np.array([WALKERS]))
    assert_allclose(start.log_z, exact_log_z(0.01), 0.01)


def test_the_noise_of_a_first_step_matches_a_simulation():
    f = FLOOR + np.random.default_rng(0).gamma(SHAPE, size=(5000, WALKERS))
    simulated = np.log(np.exp(-0.8 * f).mean(axis=1)).std()
    beta = np.array([0.8, 1.6, 3.2])
    assert annealed_noise(beta, exact_log_z(beta), WALKERS) == pytest.approx(simulated, rel=0.03)


def test_the_noise_is_unknown_without_any_log_z():
    assert np.isnan(annealed_noise(np.array([1.0, 2.0]), np.full(2, -np.inf), WALKERS))
