import numpy as np
import pytest

from mevid.estimators.chains import boundaries

COUNT = 5000
RNG = np.random.default_rng


def extents(points):
    """By normal, against a Gaussian with the moments of the points."""
    drawn = RNG(0).multivariate_normal(points.mean(axis=0), np.cov(points.T), 20_000)
    found = boundaries.find_flat(points, drawn, 500)
    return dict(zip(map(tuple, found.normals.tolist()), found.extent, strict=True))


def test_a_gaussian_has_no_boundary():
    assert not extents(RNG(1).normal(size=(COUNT, 3)))


def test_ordered_parameters_are_bounded_where_they_meet():
    found = extents(np.sort(RNG(2).normal(size=(COUNT, 3)), axis=1))
    assert [found[1, -1, 0], found[0, 1, -1]] == pytest.approx([0, 0], abs=2e-3)


def test_shares_are_bounded_where_they_sum_to_one():
    found = extents(RNG(3).dirichlet(np.ones(4), COUNT)[:, :3])
    assert found[1, 1, 1] == pytest.approx(1, abs=2e-3)
