import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from mevid.estimators.chains import warp

POINTS = np.random.default_rng(0).normal(0, 5, (2000, 3))
WARP = warp.Warp([0, 2], np.array([1.0, -2]), np.array([0.5, 3]))


def test_a_gaussian_of_warped_points_is_a_johnson_su_density():
    warped, log_jacobian = WARP.forward(POINTS)
    johnson = stats.johnsonsu(0, 1, WARP.centre, WARP.scale).logpdf(POINTS[:, [0, 2]])
    expected = johnson.sum(axis=1) + stats.norm.logpdf(POINTS[:, 1])
    assert_allclose(stats.norm.logpdf(warped).sum(axis=1) + log_jacobian, expected)


def test_backward_undoes_forward():
    assert_allclose(WARP.backward(WARP.forward(POINTS)[0]), POINTS)


def test_only_skewed_and_heavy_tailed_parameters_are_warped_and_come_out_near_gaussian():
    points = np.column_stack([np.exp(POINTS[:, 0] / 5), POINTS[:, 1], np.sinh(POINTS[:, 2] / 5)])
    found = warp.fit(points, len(points))
    assert found.parameters == [0, 2]
    warped = found.forward(points)[0]
    assert_allclose(stats.skew(warped), 0, atol=0.3)
    # Unwarped, the excess kurtoses are above 30. The candidates lie on a coarse grid.
    assert_allclose(stats.kurtosis(warped), 0, atol=1)


def test_few_effective_draws_do_not_justify_a_warp():
    assert warp.fit(np.exp(POINTS / 10), effective=5).parameters == []
