import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import brentq

from mevid.estimators.ladder import peak

BETA = 2.0 ** np.arange(8)
HALF_NDATA = 10


def quadratic(least_f, beta=BETA):
    """For a quadratic f in 4 dimensions, with a run for each least f. It peaks at 8 / least f."""
    beta, least_f = np.broadcast_arrays(beta, np.reshape(least_f, (-1, 1)))
    value = (HALF_NDATA - 2) * np.log(beta) - beta * least_f
    return peak.Curve(beta, value, least_f + 2 / beta, HALF_NDATA)


def two_levels(beta):
    """For an f that is 0.5 or 0.8, which the three-term fit alone does not describe."""
    beta = np.atleast_2d(beta)
    low, high = np.exp(-0.5 * beta), 20 * np.exp(-0.8 * beta)
    value = np.log(low + high) + HALF_NDATA * np.log(beta)
    return peak.Curve(beta, value, (0.5 * low + 0.8 * high) / (low + high), HALF_NDATA)


def test_the_peak_of_a_quadratic_f_is_exact():
    least_f = np.array([0.3, 0.5, 1.7])
    point, end = peak.maximum(quadratic(least_f))
    assert_array_equal(end, 0)
    assert_allclose(point.beta, 8 / least_f, 1e-6)
    assert_allclose(point.value, 8 * np.log(8 / least_f) - 8, 1e-10)
    assert_allclose(point.position, np.log2(8 / least_f), 1e-6)
    assert_allclose(point.interpolation_error, 0, atol=1e-12)


def test_slopes_improve_the_peak_and_the_error_covers_the_rest():
    best_beta = brentq(lambda b: HALF_NDATA - b * two_levels(b).fx_mean.item(), 5, 50)
    exact, curve = two_levels(best_beta).value.item(), two_levels(1.5 ** np.arange(12))
    point, _ = peak.maximum(curve)
    without_slopes, _ = peak.maximum(curve._replace(fx_mean=curve.fx_mean * np.nan))
    assert abs(point.value - exact) < abs(without_slopes.value - exact) / 3
    assert abs(point.value - exact) < 3 * point.interpolation_error


def test_slopes_that_contradict_the_values_are_ignored():
    curve = quadratic(0.3)
    point, _ = peak.maximum(curve._replace(fx_mean=5 * curve.fx_mean))
    assert_allclose(point.beta, 8 / 0.3, 1e-6)


def test_a_maximum_at_an_end_is_returned_as_it_is():
    point, end = peak.maximum(quadratic([20, 0.01]))
    assert_array_equal(end, [-1, 1])
    assert_array_equal(point.beta, [1, 128])
    assert_allclose(point.value, [-20, 8 * np.log(128) - 1.28])


def test_the_ladder_ends_where_its_values_do():
    curve = quadratic([0.3, 0.3])
    curve.value[0, 4:], curve.value[1] = -np.inf, np.nan
    point, end = peak.maximum(curve)
    assert_array_equal(point.beta, [8, np.nan])
    assert end[0] == 1


def test_a_handicap_keeps_a_noisy_point_from_winning():
    curve = quadratic(1.7)
    curve.value[0, -1] = 10
    assert peak.maximum(curve)[0].beta == 128
    assert_allclose(peak.maximum(curve, 50 * (BETA == 128))[0].beta, 8 / 1.7, 1e-6)


@pytest.mark.parametrize("beta", [1, 1.2, 8, 11, 13, 100, 128])
def test_a_quadratic_f_is_interpolated_exactly(beta):
    point = peak.at(quadratic(0.3), beta)
    assert_allclose(point.value, 8 * np.log(beta) - 0.3 * beta)
    assert_allclose(point.sampled(np.log(BETA)[None]), np.log(beta), atol=1e-12)
    assert point.at_tstep(BETA[None]) == BETA[beta <= BETA][0]


@pytest.mark.parametrize("beta", [0.9, 129])
def test_nothing_is_extrapolated(beta):
    assert np.isnan(peak.at(quadratic(0.3), beta).value)


def test_two_points_are_too_few_to_interpolate():
    assert np.isnan(peak.at(quadratic(0.3, BETA[:2]), 1.5).value)
