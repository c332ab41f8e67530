import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from mevid.estimators.chains.jacobian import offset_from_any_bounds, offset_from_plain_bounds

U = np.random.default_rng(0).normal(size=(4, 600))
LOGISTIC = np.log(expit(U[2]) * expit(-U[2]))


def test_bounds_at_zero_and_one_are_found_in_rounded_numbers():
    points = np.column_stack([50 + U[0], np.exp(U[1]), expit(U[2]), expit(U[3])]).round(7)
    difference = (2.5 + U[1] + LOGISTIC).round(3)
    assert offset_from_plain_bounds(points, difference, 0.002) == pytest.approx(2.5, abs=1e-3)
    assert np.isnan(offset_from_plain_bounds(points, difference + U[1], 0.002))
    assert np.isnan(offset_from_plain_bounds(points, difference - U[0] ** 2 / 100, 0.002))


@settings(max_examples=25)
@given(st.floats(-100, 100), st.floats(0.01, 100), st.floats(0.05, 2), st.floats(-3, 3))
def test_any_bounds_are_found_with_their_constant(low, width, spread, centre):
    u = centre + spread * U
    points = np.column_stack([u[0], low + np.exp(u[1]), low + width * expit(u[2]), -np.exp(u[3])])
    log_jacobian = u[1] + np.log(width * expit(u[2]) * expit(-u[2])) + u[3]
    assert offset_from_any_bounds(points, 1 + log_jacobian, 1e-7) == pytest.approx(1, abs=1e-3)


def test_a_missing_term_is_no_jacobian():
    assert np.isnan(offset_from_any_bounds(U.T, -(U[0] ** 2) / 50, 1e-7))
    assert np.isnan(offset_from_any_bounds(U.T, U[0] * U[1] / 1000, 1e-7))


def test_a_bound_is_found_among_more_columns_than_can_be_fitted():
    points = np.random.default_rng(1).normal(size=(600, 400))
    points[:, 250] = 10 * expit(U[2])
    difference = np.log(10) + LOGISTIC
    assert offset_from_any_bounds(points, difference, 1e-7) == pytest.approx(0, abs=1e-3)
