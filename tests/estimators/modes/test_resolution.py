"""The error of predicting f, on landscapes whose resolution is known."""

import numpy as np
import pytest

from mevid.estimators.modes.resolution import RESOLVED_BELOW, coldest_hot_beta, prediction_error


def walks(dimension, step=0.02, families=60):
    rng = np.random.default_rng(0)
    moves = rng.normal(0, step, (families, 100, dimension)).cumsum(axis=1)
    points = (rng.random((families, 1, dimension)) + moves).reshape(-1, dimension)
    return points, np.repeat(np.arange(families), 100)


def test_a_quadratic_is_predicted_exactly_however_sparse_the_walks():
    points, family = walks(6, step=0.001)
    assert prediction_error(np.square(points - 0.3).sum(axis=1), points, family) < 0.01


@pytest.mark.parametrize(("dimension", "is_resolved"), [(2, True), (6, False)])
def test_ripples_are_resolved_only_where_the_walks_are_dense(dimension, is_resolved):
    points, family = walks(dimension)
    error = prediction_error(np.cos(12 * points).sum(axis=1), points, family)
    assert (error < RESOLVED_BELOW) == is_resolved


def test_a_familys_own_path_does_not_count():
    points, family = walks(3, step=0.001)
    constant_on_each_path = np.random.default_rng(1).random(60)[family]
    assert prediction_error(constant_on_each_path, points, family) > 0.6
    assert np.isnan(prediction_error(constant_on_each_path, points, 0 * family))


def test_the_hot_temperatures_end_where_a_gaussian_has_narrowed_by_two_nats():
    # On a unit range, exp(-beta x^2) diverges from the prior by log(beta / pi) / 2 - 1/2.
    beta = np.append(0, np.geomspace(10, 1e4, 400))
    log_z, mean = np.append(0, np.log(np.pi / beta[1:]) / 2), np.append(1 / 12, 0.5 / beta[1:])
    assert coldest_hot_beta(beta, log_z, mean, 1) == pytest.approx(np.pi * np.exp(5), rel=0.02)
