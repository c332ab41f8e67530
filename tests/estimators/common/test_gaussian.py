import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from mevid.estimators.common.gaussian import Gaussian

MEAN = np.array([1.0, -2.0, 0.5])
COVARIANCE = np.array([[2.0, 0.6, -0.3], [0.6, 1.0, 0.2], [-0.3, 0.2, 0.5]])
GAUSSIAN = Gaussian(MEAN, np.linalg.cholesky(COVARIANCE))
POINTS = np.random.default_rng(0).normal(size=(50, 3))


@pytest.mark.parametrize("weights", [None, np.arange(1.0, 51)])
@pytest.mark.parametrize("floor", [0, 0.3])
def test_the_fit_has_the_weighted_moments(weights, floor):
    fitted = Gaussian.fit(POINTS, weights, floor)
    covariance = np.cov(POINTS.T, aweights=weights, ddof=0) + floor * np.eye(3)
    assert_allclose(fitted.mean, np.average(POINTS, axis=0, weights=weights))
    assert_allclose(fitted.factor @ fitted.factor.T, covariance)


def test_points_in_a_plane_cannot_be_fitted():
    with pytest.raises(np.linalg.LinAlgError):
        Gaussian.fit(POINTS * [1, 1, 0])


@pytest.mark.parametrize("scale", [1, 2.5])
def test_the_density_equals_scipys(scale):
    gaussian, oracle = GAUSSIAN.scaled(scale), multivariate_normal(MEAN, scale**2 * COVARIANCE)
    assert_allclose(gaussian.log_density(POINTS), oracle.logpdf(POINTS))
    assert_allclose(gaussian.log_peak, oracle.logpdf(MEAN))


def test_the_distance_is_mahalanobiss():
    distance = cdist(POINTS, [MEAN], "mahalanobis", VI=np.linalg.inv(COVARIANCE))[:, 0]
    assert_allclose(GAUSSIAN.squared_distance(POINTS), distance**2)


def test_colouring_gives_the_covariance_and_whitening_undoes_it():
    centred = GAUSSIAN.coloured(np.eye(3)) - MEAN
    assert_allclose(centred.T @ centred, COVARIANCE)
    assert_allclose(GAUSSIAN.whitened(GAUSSIAN.coloured(POINTS)), POINTS)
