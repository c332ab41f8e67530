import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_less
from scipy import stats

from mevid.estimators.recycling import surface, surface_integral
from mevid.estimators.recycling.surface_integral import REPLICATES

BETA = np.array([1.0, 30, 1000])


@pytest.mark.parametrize("dimension", [1, 2, 5])
@pytest.mark.parametrize(("lower", "share"), [(-np.inf, 1), (0, 0.5)])
def test_the_integral_of_a_gaussian_peak_under_a_ceiling(dimension, lower, share):
    rng = np.random.default_rng(dimension)
    points = rng.normal(size=(1000, dimension))
    f = np.square(points).sum(axis=1) / 2
    bowl = surface.fit(points[np.argsort(f)], np.sort(f), ceiling=3.0)
    drawn = surface_integral.sample(bowl, lambda x: x[:, 0] > lower, BETA.max(), 300, rng)

    terms = drawn.weight * np.exp(-BETA[:, None] * drawn.value)
    under_ceiling = stats.gamma(dimension / 2).cdf(3.0 * BETA)
    exact = share * (2 * np.pi / BETA) ** (dimension / 2) * under_ceiling
    ratios = np.array([np.bincount(drawn.replicate, row) for row in terms]) / exact[:, None]
    assert ratios.shape == (len(BETA), REPLICATES)
    assert_allclose(ratios.mean(axis=1), 1, atol=0.02)
    assert_array_less(np.abs(ratios.mean(axis=1) - 1), 4 * stats.sem(ratios, axis=1))
