import numpy as np
import pytest
from numpy.testing import assert_allclose

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.recycling import splice
from mevid.estimators.recycling.splice import ANCHORED, LADDER, PLAIN, SURFACE, Volume

TRUTH, VOLUME = -np.arange(4.0), Volume(2.0)
UNKNOWN = Estimate.unknown((4,))
STEP_VARIANCE = np.array([0, 0.01, 0.02, 0.03])
NAN = np.nan


def curve(offset, noise, bias=0.0):
    return Estimate(TRUTH + offset, np.zeros(4) + noise, np.zeros(4) + bias, np.ones(4))


LADDER_CURVE = curve(0, np.sqrt(STEP_VARIANCE))


def test_each_beta_takes_the_least_error_and_integrals_are_divided_by_the_volume():
    plain, surface = curve(2, [0.01, 0.01, 0.05, 0.05]), curve(2, 0.02)
    best, choice = splice.splice(LADDER_CURVE, STEP_VARIANCE, plain, surface, VOLUME)
    assert choice.tolist() == [LADDER, PLAIN, SURFACE, SURFACE]
    assert_allclose(best.log_z, TRUTH)
    assert_allclose(best.noise, [0, 0.01, 0.02, 0.02])


def test_the_plain_sum_replaces_an_uncertain_start():
    ladder = curve(0.4, np.sqrt(STEP_VARIANCE), bias=0.5)
    plain = curve(2, [0.01, NAN, NAN, NAN])
    best, _ = splice.splice(ladder, STEP_VARIANCE, plain, UNKNOWN, VOLUME)
    assert_allclose(best.log_z, TRUTH, atol=1e-12)
    assert_allclose(best.error, np.sqrt(STEP_VARIANCE + 0.01**2))


def test_the_ladder_goes_on_from_the_last_recycled_value():
    variance = np.array([0, 0.25, 0.26, 0.27])
    ladder = curve(np.array([0, -0.4, -0.4, -0.4]), np.sqrt(variance))
    plain = curve(2, [0.01, 0.01, NAN, NAN])
    best, choice = splice.splice(ladder, variance, plain, UNKNOWN, VOLUME)
    assert choice.tolist() == [LADDER, PLAIN, ANCHORED, ANCHORED]
    assert_allclose(best.log_z, TRUTH, atol=1e-12)
    assert_allclose(best.noise[2:], np.sqrt([0.0101, 0.0201]))


def test_a_ladder_that_falls_short_at_one_beta_has_its_noise_raised_at_all():
    # At the last beta it lies 6 errors low, which is 3 times what is allowed.
    shortfall = 6 * np.sqrt(0.03 + 0.01**2)
    ladder = curve(np.array([0, 0, 0, -shortfall]), np.sqrt(STEP_VARIANCE))
    plain = curve(2, [NAN, NAN, NAN, 0.01])
    best, _ = splice.splice(ladder, STEP_VARIANCE, plain, UNKNOWN, VOLUME)
    assert_allclose(best.noise[:3], 3 * np.sqrt(STEP_VARIANCE[:3]))


def test_an_estimate_far_below_the_plain_sum_or_with_a_large_error_does_not_hold():
    plain = curve(2 + np.array([0, 2.9, 3.1, 0]), NAN)
    ladder = curve(0, [0.1, 0.1, 0.1, 1.1])
    best, _ = splice.splice(ladder, STEP_VARIANCE, plain, UNKNOWN, VOLUME)
    assert np.isnan(best.noise).tolist() == [False, False, True, True]


def test_the_plain_sum_holds_only_where_little_is_unseen():
    plain = curve(0, 0.1, [0, 0.29, 0.31, 0.6])
    assert np.isnan(splice.where_explored(plain).noise).tolist() == [False, False, True, True]
    assert np.isnan(splice.where_explored(plain, 0.4).noise).tolist() == [False, False, False, True]


def test_the_volume_comes_from_the_beta_with_the_least_error():
    integral = curve(np.array([5, 2, 5, 5]), [NAN, 0.04, 0.5, 0.5], 0.01)
    assert splice.volume_from_ladder(curve(0, 0.03), integral) == pytest.approx((2, 0.05, 0.01))
    assert np.isnan(splice.volume_from_ladder(LADDER_CURVE, UNKNOWN)).all()
