from dataclasses import replace
from math import factorial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mevid.estimators.common.region import Region

BOX = Region.box(np.array([-1.0, 0.0]), np.array([1.0, 3.0]))
CYLINDER = replace(BOX, periodic=np.array([False, True]))


def cut(box, matrix, offset):
    return replace(box, matrix=np.array(matrix, float), offset=np.array(offset, float))


def unit_cube(dimension):
    return Region.box(np.zeros(dimension), np.ones(dimension))


def test_a_box_includes_its_faces_and_a_constraint_excludes_its_own():
    points = np.array([[1.0, 3.0], [1.1, 2.0], [0.5, 0.5], [0.0, -0.1]])
    assert_array_equal(BOX.contains(points), [True, False, True, False])
    assert_array_equal(cut(BOX, [[-1, 1]], [0]).contains(points), [True, False, False, False])


def test_only_periodic_parameters_wrap():
    points = np.array([[0.5, 7.0], [5.0, -0.5]])
    assert_array_equal(CYLINDER.period, [0, 3])
    assert_allclose(CYLINDER.wrapped(points, np.array([0, 2])), [[0.5, 4], [5, 2.5]])
    assert_array_equal(CYLINDER.contains(points), [True, False])


@pytest.mark.parametrize(
    ("region", "volume"),
    [
        (BOX, 6),
        (cut(BOX, [[1, 0]], [-0.5]), 1.5),
        (cut(BOX, [[-1, 1]], [0]), 5.5),
        (cut(BOX, [[1, 1]], [100]), 6),
        (cut(BOX, [[1, 1]], [-100]), 0),
    ],
    ids=["uncut", "one parameter", "a corner off", "all allowed", "none allowed"],
)
def test_the_area_of_a_cut_rectangle(region, volume):
    assert region.volume() == pytest.approx(volume)


@pytest.mark.parametrize("dimension", [2, 4, 7])
def test_ordered_parameters_fill_a_simplex(dimension):
    rises = np.diff(np.eye(dimension), axis=0)
    region = cut(unit_cube(dimension), rises, np.zeros(dimension - 1))
    assert region.volume() == pytest.approx(1 / factorial(dimension), rel=1e-9)


def test_the_volume_is_sampled_closely_in_many_dimensions():
    # Three of the parameters are ordered, and the other five sum to less than 2.
    matrix = np.vstack([np.diff(np.eye(8)[:3], axis=0), [0, 0, 0, -1, -1, -1, -1, -1]])
    exact = 1 / factorial(3) * (2**5 - 5) / factorial(5)
    assert cut(unit_cube(8), matrix, [0, 0, 2]).volume() == pytest.approx(exact, rel=2e-3)
