import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from mevid.estimators.common.estimate import Estimate, best_of


def estimate(log_z, noise, bias=0.0, fx_mean=0.0):
    fields = np.broadcast_arrays(np.atleast_1d(log_z), noise, bias, fx_mean)
    return Estimate(*np.array(fields, float))


def test_noise_and_bias_add_in_quadrature():
    assert_allclose(estimate(0, noise=3, bias=4).error, [5])


def test_an_unknown_estimate_is_nan_throughout():
    assert_array_equal(Estimate.unknown((2, 3)), np.full((4, 2, 3), np.nan), strict=True)


def test_where_withdraws_the_error_and_keeps_the_value():
    limited = estimate([1, 2], 0.1).where(np.array([True, False]))
    assert_allclose(limited.error, [0.1, np.nan])
    assert_array_equal(limited.log_z, [1, 2])


def test_the_least_total_error_wins_at_each_beta():
    first = estimate([1.0, 2.0, 3.0], 0.2, fx_mean=10)
    second = estimate([1.1, 2.1, 3.1], [0.1, 0.3, 0.1], bias=[0, 0, 0.5], fx_mean=20)
    best, choice = best_of([first, second])
    assert_array_equal(choice, [1, 0, 0])
    assert_array_equal(best, [[1.1, 2, 3], [0.1, 0.2, 0.2], [0, 0, 0], [20, 10, 10]])


def test_a_precise_candidate_loses_only_if_it_is_over_four_errors_too_low():
    # The error of the difference is 0.5.
    precise, rough = estimate([-1.9, -2.1, 2.1], 0.3), estimate([0, 0, 0], 0.4)
    assert_array_equal(best_of([precise, rough])[1], [0, 1, 0])


def test_a_candidate_without_an_error_neither_wins_nor_discredits_another():
    best, choice = best_of([estimate([50, 50], np.nan), estimate([1, 1], [0.1, np.nan])])
    assert_array_equal(choice, [1, 0])
    assert_array_equal(best.log_z, [1, 50])
    assert_allclose(best.error, [0.1, np.nan])
