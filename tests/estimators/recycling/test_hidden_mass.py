import numpy as np
from pytest import approx

from mevid.estimators.recycling.basins import basin_of_each
from mevid.estimators.recycling.hidden_mass import find_side_basins

BETA, COUNT = np.array([1.0, 100.0]), 800
POINTS = np.random.default_rng(0).uniform(-2, 2, (COUNT, 2))
VOLUME = 16 / COUNT


def side_basins(depth):
    """The second well is `depth` higher than the first."""
    first, second = (np.square(POINTS - centre).sum(axis=1) for centre in (1, -1))
    f = np.minimum(first, second + depth)
    return find_side_basins(f - f.min(), POINTS, POINTS, np.full(COUNT, VOLUME), BETA)


def test_one_basin_hides_nothing():
    assert side_basins(np.inf).hidden_share(np.zeros(2)).tolist() == [0, 0]


def test_a_basin_that_may_be_as_deep_hides_the_volume_of_one_point_or_half_of_z():
    log_z = np.log(np.pi / BETA)
    assert side_basins(0).hidden_share(log_z) == approx([VOLUME / np.pi, 0.5])


def test_a_basin_that_is_clearly_higher_hides_nothing_when_cold():
    sides = side_basins(1)
    assert sides.position == approx(np.array([[-1, -1]]), abs=0.2)
    assert sides.hidden_share(np.log(np.pi / BETA))[1] < 1e-20


def test_the_hits_on_the_floor_of_a_narrow_valley_are_no_basins():
    points = np.random.default_rng(0).normal(size=(3000, 2)) * [0.05, 2]
    f = np.square(points) @ [1e5, 1]
    assert basin_of_each(points[f.argsort()]).max() > 5
    assert not len(find_side_basins(f - f.min(), points, points, np.ones(3000), BETA).position)
