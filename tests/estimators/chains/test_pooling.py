import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

from mevid.estimators.chains.pooling import pool


def pooled(value, noise, bias=0.0, size_class=0, power=1):
    return pool(*np.array(np.broadcast_arrays(value, noise, bias, size_class), float), power)


@pytest.mark.parametrize("shift", [0, -5000])
def test_like_runs_are_averaged_in_z(shift):
    result = pooled(np.log([1, 2, 5]) + shift, 1)
    assert result.value - shift == approx(np.log(8 / 3))
    assert_allclose(result.shares, [1 / 8, 2 / 8, 5 / 8])
    assert result.noise == approx(np.sqrt(1 + 4 + 25) / 8)


def test_a_power_of_minus_one_gives_the_harmonic_mean():
    assert pooled(np.log([1, 3]), 1, power=-1).value == approx(np.log(1.5))


def test_pooling_reduces_the_noise_and_not_the_bias():
    result = pooled([7, 7, 7, 7], 0.6, bias=0.4)
    assert (result.value, result.noise, result.bias, result.error) == approx((7, 0.3, 0.4, 0.5))


def test_the_spread_sets_the_noise_when_the_runs_understate_theirs():
    result = pooled([-3, 0, 3], 0.01)
    assert (result.spread, result.noise) == approx((3, 3 / np.sqrt(3)))


@pytest.mark.parametrize(("noise", "size_class"), [([0.1, 0.2], [5, 9]), ([0.1, 1.0], [5, 5])])
def test_runs_of_unlike_size_or_error_are_weighed_by_inverse_variance(noise, size_class):
    value, precision = [1.0, 1.1], np.array(noise) ** -2
    result = pooled(value, noise, size_class=size_class)
    assert result.value == approx(np.average(value, weights=precision))
    assert result.noise == approx(precision.sum() ** -0.5)
    assert_allclose(result.shares, precision / precision.sum())


def test_groups_that_disagree_raise_the_noise():
    assert pooled([0, 2], 0.1, size_class=[1, 2]).noise == approx(1)


def test_runs_without_a_value_or_an_error_are_left_out():
    result = pooled([np.nan, 9, 2], [0.1, np.nan, 0.3], bias=0.4)
    assert (result.value, result.error) == approx((2, 0.5))
    assert_array_equal(result.shares, [0, 0, 1])


def test_the_spread_serves_when_no_run_has_an_error():
    result = pooled([0, 2], np.nan)
    assert (result.value, result.noise) == approx((np.log((1 + np.e**2) / 2), 1))


def test_no_value_gives_no_result():
    result = pooled([np.nan, np.nan], 0.1)
    assert np.isnan(result.value)
    assert_array_equal(result.shares, [0, 0])


def test_the_tension_of_two_runs_is_their_difference_in_errors():
    # They differ by 4 times the error of their difference, 0.5.
    assert pooled([0, 2], [0.3, 0.4]).tension == approx(4 / np.sqrt(2 * np.log(2) + 1))


def test_simulated_runs_get_an_honest_error_and_little_tension():
    # Each Z is log-normal with a mean of 1.
    values = np.random.default_rng(0).normal(-(0.3**2) / 2, 0.3, (500, 20))
    results = [pooled(value, 0.3) for value in values]
    value, error, tension = np.array([(r.value, r.error, r.tension) for r in results]).T
    assert np.exp(value).mean() == approx(1, abs=0.01)
    assert error.mean() == approx(value.std(), rel=0.15)
    assert 0.7 < tension.mean() < 1
