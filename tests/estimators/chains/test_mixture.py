import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from mevid.estimators.chains import mixture
from mevid.estimators.common.gaussian import Gaussian

SHARES, MEANS = np.array([0.3, 0.7]), np.array([[-3.0, 0], [2, 1]])
COVARIANCES = np.array([[[0.3, 0.1], [0.1, 0.5]], [[0.4, -0.2], [-0.2, 0.6]]])
TWO_MODES = mixture.Mixture(
    SHARES, list(map(Gaussian, MEANS, np.linalg.cholesky(COVARIANCES), strict=True))
)


def fitted(points, effective):
    return mixture.fit(points, points, effective, np.random.default_rng(0))


def test_the_density_is_the_weighted_sum_of_gaussians():
    points = np.random.default_rng(0).normal(0, 2, (100, 2))
    parts = map(stats.multivariate_normal, MEANS, COVARIANCES, strict=True)
    expected = SHARES @ [part.pdf(points) for part in parts]
    assert_allclose(TWO_MODES.log_density(points), np.log(expected))


def test_draws_have_the_moments_of_the_mixture():
    points = TWO_MODES.draw(100_000, np.random.default_rng(1))
    covariance = np.tensordot(SHARES, COVARIANCES, 1) + np.cov(MEANS.T, aweights=SHARES, ddof=0)
    assert_allclose(points.mean(axis=0), SHARES @ MEANS, atol=0.03)
    assert_allclose(np.cov(points.T), covariance, atol=0.05)


def test_two_modes_are_recovered():
    found = fitted(TWO_MODES.draw(4000, np.random.default_rng(2)), 3000)
    order = np.argsort([part.mean[0] for part in found.parts])
    assert_allclose(found.shares[order], SHARES, atol=0.03)
    parts = [found.parts[index] for index in order]
    assert_allclose([part.mean for part in parts], MEANS, atol=0.07)
    assert_allclose([part.factor @ part.factor.T for part in parts], COVARIANCES, atol=0.07)


def test_there_is_no_mixture_for_a_gaussian_or_for_few_effective_draws():
    rng = np.random.default_rng(3)
    assert fitted(rng.normal(size=(2000, 3)), 2000) is None
    assert fitted(TWO_MODES.draw(2000, rng), 30) is None
