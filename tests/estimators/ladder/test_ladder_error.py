import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import lognorm

from mevid.estimators.ladder import ladder_error


def test_a_step_uses_the_error_at_the_temperature_that_it_leaves():
    variance = ladder_error.step_variance(np.array([[0.0, 1, 4]]), np.array([[0.5, 2, 99]]))
    assert_allclose(variance, [[0, 0.25, 36]])


def test_a_small_steps_variance_matches_a_simulation():
    f = np.random.default_rng(0).gamma(3, size=(4000, 100))
    increments = np.log(np.exp(-0.02 * f).mean(axis=1))
    fx_error = np.full((1, 2), np.sqrt(3 / 100))
    variance = ladder_error.step_variance(np.array([[1, 1.02]]), fx_error)
    assert variance[0, 1] == pytest.approx(increments.var(), rel=0.1)


def test_the_guessed_autocorrelation_is_high_at_both_extremes_of_acceptance():
    guess = ladder_error.autocorrelation_from_acceptance(np.array([0, 0.1, 0.5, 0.9, 1, np.nan]))
    assert_allclose(guess, [1, np.exp(-1.5), np.exp(-7.5), np.exp(-0.6), 1, 0])


def test_without_autocorrelation_the_variances_add():
    steps = np.random.default_rng(0).random((3, 6))
    variance = ladder_error.variance_with_autocorrelation(steps, np.zeros((3, 6)))
    assert_allclose(variance, steps.cumsum(axis=1))


def test_the_variance_matches_a_simulated_autoregression():
    rng = np.random.default_rng(0)
    errors, rho = np.array([0, 0.3, 0.1, 0.4, 0.2, 0.3]), np.array([0.9, 0.8, 0.3, 0.7, 0.6, 0])
    population_error, log_z, expected = np.zeros(100_000), np.zeros(100_000), [0]
    for step in range(1, 6):
        population_error = rho[step - 1] * population_error + rng.normal(size=100_000)
        log_z += errors[step] * population_error
        expected.append(log_z.var())
    variance = ladder_error.variance_with_autocorrelation(errors[None] ** 2, rho[None])
    assert_allclose(variance[0], expected, rtol=0.02)


def test_the_inflation_of_frozen_walkers_stops_at_four():
    only_the_last_step = np.eye(20)[-1:]
    variance = ladder_error.variance_with_autocorrelation(only_the_last_step, np.ones((1, 20)))
    assert variance[0, -1] == 4


def test_the_log_variance_is_exact_for_a_log_normal_z():
    sigma = np.array([0.1, 0.7, 1.5])
    z = lognorm(sigma)
    assert_allclose(ladder_error.log_variance(z.var() / (z.var() + z.mean() ** 2)), sigma**2)


def test_the_log_variance_is_neither_negative_nor_infinite():
    assert_allclose(ladder_error.log_variance(np.array([-0.2, 1, np.nan])), [0, np.log(20), np.nan])
