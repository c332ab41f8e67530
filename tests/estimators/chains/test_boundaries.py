import numpy as np
import pytest

from mevid.estimators.chains import boundaries

COUNT = 5000
SINGLES = {(1, 0, 0), (0, 1, 0), (0, 0, 1), (-1, 0, 0), (0, -1, 0), (0, 0, -1)}
RNG = np.random.default_rng


def extents(points):
    """By normal, against a Gaussian with the moments of the points."""
    drawn = RNG(0).multivariate_normal(points.mean(axis=0), np.cov(points.T), 20_000)
    normals, extent = boundaries.find(points, drawn, 500)
    return dict(zip(map(tuple, normals.tolist()), extent, strict=True))


def test_a_gaussian_is_bounded_only_by_the_range_of_each_parameter():
    points = RNG(1).normal(size=(COUNT, 3))
    found = extents(points)
    assert set(found) == SINGLES
    assert (found[0, 1, 0], found[0, -1, 0]) == (points[:, 1].max(), -points[:, 1].min())


def test_ordered_parameters_are_bounded_where_they_meet():
    found = extents(np.sort(RNG(2).normal(size=(COUNT, 3)), axis=1))
    assert [found[1, -1, 0], found[0, 1, -1]] == pytest.approx([0, 0], abs=2e-3)


def test_shares_are_bounded_where_they_sum_to_one():
    found = extents(RNG(3).dirichlet(np.ones(4), COUNT)[:, :3])
    assert found[1, 1, 1] == pytest.approx(1, abs=2e-3)
