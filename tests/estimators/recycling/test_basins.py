import numpy as np
from numpy.testing import assert_array_equal

from mevid.estimators.recycling.basins import basin_of_each


def test_separate_wells_are_numbered_by_depth():
    rng = np.random.default_rng(0)
    well, offset = rng.integers(3, size=3000), rng.normal(size=(3000, 2))
    points = np.array([[20, 0], [0, 0], [0, 20]])[well] + offset
    order = np.argsort(0.5 * well + np.square(offset).sum(axis=1))
    assert_array_equal(basin_of_each(points[order]), well[order])


def test_a_single_well_is_one_basin():
    points = np.random.default_rng(1).normal(size=(3000, 4))
    assert not basin_of_each(points[np.argsort(np.square(points).sum(axis=1))]).any()
