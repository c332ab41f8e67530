from dataclasses import replace
from math import comb, factorial, isnan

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


def rises(dimension):
    return np.diff(np.eye(dimension), axis=0)


def test_groups_that_no_constraint_links_are_exact_in_any_number():
    # Three groups of five are ordered, and the last constraint, which links them all, cuts nothing.
    matrix = np.vstack([np.kron(np.eye(3), rises(5)), np.ones(15)])
    region = cut(unit_cube(15), matrix, [0] * 12 + [1])
    assert region.volume() == pytest.approx(1 / factorial(5) ** 3, rel=1e-9, abs=0)


@pytest.mark.parametrize("dimension", [8, 10, 12, 20])
def test_many_ordered_parameters_in_any_order(dimension):
    shuffled = rises(dimension)[:, np.random.default_rng(0).permutation(dimension)]
    box = Region.box(np.full(dimension, -1.0), np.full(dimension, 2.0))
    volume = cut(box, shuffled, np.zeros(dimension - 1)).volume()
    assert volume * factorial(dimension) / 3**dimension == pytest.approx(1, rel=1e-3)


@pytest.mark.parametrize(("dimension", "most"), [(8, 1), (12, 3), (12, 7)])
def test_a_bounded_sum_follows_the_irwin_hall_distribution(dimension, most):
    terms = [(-1) ** k * comb(dimension, k) * (most - k) ** dimension for k in range(most)]
    volume = cut(unit_cube(dimension), -np.ones((1, dimension)), [most]).volume()
    assert volume * factorial(dimension) / sum(terms) == pytest.approx(1, rel=1e-3)


def test_parameters_that_rise_and_fall_in_turn_give_the_euler_number():
    zigzag = rises(10) * (-1) ** np.arange(9)[:, None]
    volume = cut(unit_cube(10), zigzag, np.zeros(9)).volume()
    assert volume * factorial(10) == pytest.approx(50521, rel=1e-3)


def test_a_volume_that_sampling_cannot_resolve_is_unknown():
    # A small cube, turned so that every face involves every parameter.
    turned = np.linalg.qr(np.random.default_rng(0).standard_normal((12, 12)))[0]
    matrix = np.vstack([turned, -turned])
    assert isnan(cut(unit_cube(12), matrix, 0.01 - matrix @ np.full(12, 0.5)).volume())


@pytest.mark.parametrize(("offset", "volume"), [(1, 6), (0, 0)])
def test_a_constraint_on_no_parameter_allows_all_or_nothing(offset, volume):
    assert cut(BOX, [[0, 0]], [offset]).volume() == volume
