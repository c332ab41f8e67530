import numpy as np

from mevid.estimators.recycling.descent import is_enclosed


def enclosed(points, f):
    order = np.argsort(f)[: np.isfinite(f).sum()]
    centred = points - points[order[0]]
    return is_enclosed(centred[order], f[order], centred)


POINTS = np.random.default_rng(0).uniform(-5, 5, (3000, 2))


def test_a_minimum_among_the_points_is_enclosed():
    assert enclosed(POINTS, np.square(POINTS - 1).sum(axis=1))


def test_a_slope_that_goes_on_past_the_points_is_not():
    assert not enclosed(POINTS, np.square(POINTS - 30).sum(axis=1))


def test_a_slope_that_ends_at_a_boundary_is_enclosed_by_the_proposals_beyond_it():
    f = np.square(POINTS - 30).sum(axis=1)
    assert enclosed(POINTS, np.where((POINTS < 3).all(axis=1), f, np.inf))
