import numpy as np
import pytest
from numpy.testing import assert_allclose

from mevid.estimators.recycling import surface

POINTS, OTHERS = np.random.default_rng(0).uniform(-1, 1, (2, 1500, 2))


def fitted(objective, points=POINTS, ceiling=1.0):
    f = objective(*points.T)
    return surface.fit(points[np.argsort(f)], np.sort(f), ceiling)


@pytest.mark.parametrize(
    ("objective", "degree"),
    [
        (lambda x, y: 0.2 + x**2 + x * y + 2 * y**2, 2),
        (lambda x, y: x**2 + y**2 + 0.2 * x**3, 3),
        (lambda x, y: x**2 + y**2 + x**4, 4),
    ],
)
def test_a_polynomial_is_recovered_with_its_degree_up_to_the_ceiling(objective, degree):
    fit, exact = fitted(objective), objective(*OTHERS.T)
    assert [basin.degree for basin in fit.basins] == [degree]
    value, uncertainty = fit.evaluate(OTHERS)
    assert_allclose(value, np.where(exact < 1, exact, np.inf), atol=1e-8)
    assert uncertainty.max() < 1e-8


def test_the_misfit_measures_noise_in_f():
    noise = np.random.default_rng(1).normal(0, 1e-3, len(POINTS))
    (basin,) = fitted(lambda x, y: x**2 + y**2 + noise).basins
    assert basin.degree == 2
    assert basin.misfit == pytest.approx(1e-3, rel=0.35)


def test_each_well_below_the_ceiling_gets_its_own_polynomial():
    def wells(x, y):
        return np.minimum(x**2 + y**2, 0.5 + 2 * (x - 10) ** 2 + y**2)

    points = np.vstack([POINTS, OTHERS + np.array([10, 0])])
    fit, probes = fitted(wells, points), np.array([[0.0, 0], [10, 0], [5, 0]])
    assert_allclose(fit.evaluate(probes, only=0)[0], [0, np.inf, np.inf], atol=1e-8)
    assert_allclose(fit.evaluate(probes)[0], [0, 0.5, np.inf], atol=1e-8)
    assert_allclose(fit.evaluate(probes, only=1)[0], [np.inf, 0.5, np.inf], atol=1e-8)
    assert len(fitted(wells, points, ceiling=0.4).basins) == 1


def test_too_few_points_or_a_flat_f_give_no_surface():
    assert fitted(lambda x, y: x**2 + y**2, POINTS[:10]) is None
    assert fitted(lambda x, y: 0 * x) is None
