"""Finding, refuting and sorting exchangeable groups."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mevid.estimators.common.region import Region
from mevid.estimators.modes import symmetry

POINTS = np.random.default_rng(0).uniform(-2, 2, (20_000, 2))
BOX, STEP, SWAP = Region.box(np.full(2, -2), np.full(2, 2)), np.full(2, 0.1), np.array([[0], [1]])


@pytest.mark.parametrize(
    ("upper", "expected"),
    [
        ([1, 2, 3] * 3, [[0, 1, 2], [3, 4, 5], [6, 7, 8]]),
        ([9, 1, 2, 1, 2], [[1, 2], [3, 4]]),
        ([1, 1, 2, 2, 9], [[0, 2], [1, 3]]),
        ([1, 9, 1], [[0], [2]]),
        ([1, 1, 2, 1, 2], [[1, 2], [3, 4]]),
    ],
)
def test_the_first_grouping_is_the_one_that_the_ranges_suggest(upper, expected):
    upper = np.array(upper, float)
    assert symmetry.possible_groups(0 * upper, upper, 0)[0].tolist() == expected


def test_different_ranges_allow_no_grouping():
    assert symmetry.possible_groups(np.zeros(4), np.arange(1.0, 5), 0) == []


def well(centre):
    return np.square(POINTS - centre).sum(axis=1)


def is_open(f, region=BOX, can_refute=True):
    return symmetry.first_open_grouping([SWAP], f, POINTS, STEP, region, can_refute) is not None


def test_a_true_symmetry_is_never_refuted_and_a_false_one_is():
    assert is_open(np.minimum(well([1, -1]), well([-1, 1])))
    assert not is_open(well([1, -1]))
    assert is_open(well([1, -1]), can_refute=False)


def test_a_mode_on_the_mirror_or_behind_a_constraint_has_no_twin():
    assert not is_open(well([0.5, 0.55]), can_refute=False)
    ordered = Region(BOX.lower, BOX.upper, BOX.periodic, np.array([[1.0, -1]]), np.zeros(1))
    assert not is_open(well([1, -1]), ordered, can_refute=False)


@given(st.permutations(range(3)))
def test_sorting_undoes_any_order_of_the_groups(order):
    # The groups' first members overlap, so only the second can tell them apart.
    points = np.random.default_rng(0).normal([7, 0, 1, 0, 2, 0, 3], 0.05, (50, 7))
    groups = np.arange(1, 7).reshape(3, 2)
    shuffled = points.copy()
    shuffled[25:, groups] = points[25:, groups[order]]
    ordered, image = symmetry.sort_groups(shuffled, np.ones(50), groups)
    np.testing.assert_array_equal(ordered, points)
    assert len(set(image)) == (1 if order == [0, 1, 2] else 2)
