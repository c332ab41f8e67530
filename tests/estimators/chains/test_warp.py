import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mevid.estimators.chains import warp

NORMAL = np.random.default_rng(0).normal(size=2000)
WARP = warp.Warp(1.0, 0.5)


def test_a_gaussian_of_warped_values_is_a_johnson_su_density():
    density = stats.norm.logpdf(WARP.forward(NORMAL)) + WARP.log_slope(NORMAL)
    assert_allclose(density, stats.johnsonsu(0, 1, *WARP).logpdf(NORMAL))


def test_backward_undoes_forward():
    assert_allclose(WARP.backward(WARP.forward(NORMAL)), NORMAL)


@pytest.mark.parametrize("values", [np.exp(NORMAL), np.exp(9 * NORMAL), np.sinh(NORMAL)])
def test_skewed_and_heavy_tailed_values_come_out_near_gaussian(values):
    warped = warp.fit(values, len(values)).forward(values)
    assert stats.skew(warped) == pytest.approx(0, abs=0.3)
    # Unwarped, the excess kurtoses are above 30. The candidates lie on a coarse grid.
    assert stats.kurtosis(warped) == pytest.approx(0, abs=1)


def test_a_gaussian_or_few_effective_draws_do_not_justify_a_warp():
    assert warp.fit(NORMAL, 2000) is None
    assert warp.fit(np.exp(NORMAL / 2), effective=5) is None
