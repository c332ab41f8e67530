"""Exchangeable groups are found in any order of the parameters, and false ones are refuted."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.fit_problems import FITS
from mevid.estimators.common.region import Region
from mevid.estimators.integration import exchange

X = np.linspace(0, 1, 30)


def find(energy_at, ranges, cube=None):
    """The proven families, as sets of groups."""
    cube = cube or Region.box(np.zeros(len(ranges)), np.ones(len(ranges)))
    points = np.random.default_rng(0).random((200, len(ranges)))
    points = points[cube.contains(points)]
    probes = exchange.Probes(cube, np.array(ranges), points[0])
    families = probes.suggested_families(energy_at(probes.points))
    families = [groups for groups in families if exchange.keeps_region(groups, cube, points)]
    return exchange.prove(families, points[:5], energy_at)


def swaps(groups):
    return {frozenset(members) for members in np.transpose(groups).tolist()}


def wave(height, frequency=0.5, damping=0.2):
    return height * np.sin(9 * frequency * X + 1) * np.exp(-damping * X)


def energy_of(curve):
    return 15 * np.log(np.square(curve - np.cos(5 * X)).sum(axis=1))


@settings(max_examples=25)
@given(st.integers(2, 5), st.integers(1, 3), st.booleans(), st.randoms(use_true_random=False))
def test_groups_are_found_in_whatever_order(count, size, all_ranges_equal, random):
    order = random.sample(range(count * size + 1), count * size + 1)
    groups = np.reshape(order[1:], (count, size))

    def energy_at(points):
        columns = points.T[..., None]
        return energy_of(columns[order[0]] + sum(wave(*columns[group]) for group in groups))

    ranges = np.zeros((len(order), 1))
    ranges[groups, 0] = 0 if all_ranges_equal else np.arange(size)
    (found,) = find(energy_at, ranges)
    assert swaps(found) == swaps(groups)
    assert count == 2 or {*map(frozenset, found.tolist())} == {*map(frozenset, groups.tolist())}


def test_two_families_of_three_are_kept_apart():
    def energy_at(points):
        return np.square(points[:, :3] - 0.3).sum(axis=1) + np.cos(3 * points[:, 3:]).prod(axis=1)

    found = find(energy_at, [[0]] * 6)
    assert [groups.ravel().tolist() for groups in found] == [[0, 1, 2], [3, 4, 5]]


def test_layers_of_equal_ranges_cannot_swap():
    fit = FITS["layers2"]
    lower, upper = np.array([fit.lower, fit.upper], float)

    def energy_at(points):
        return 30 * np.log(fit.f_of_rows(lower + points * (upper - lower)))

    assert find(energy_at, np.column_stack([lower, upper])) == ()


def test_a_constraint_that_orders_the_groups_leaves_no_symmetry():
    def energy_at(points):
        return np.square(points - 0.3).sum(axis=1)

    def cut(row, offset):
        return Region(
            np.zeros(2), np.ones(2), np.zeros(2, bool), np.array([row]), np.array([offset])
        )

    assert find(energy_at, [[0]] * 2, cut([1.0, -1], 0.2)) == ()
    assert len(find(energy_at, [[0]] * 2, cut([-1.0, -1], 1.2))) == 1


def test_a_model_may_divide_by_the_difference_of_two_parameters():
    def energy_at(points):
        one, other = points.T[..., None]
        return energy_of((np.exp(-one * X) - np.exp(-other * X)) / (other - one))

    assert len(find(energy_at, [[0]] * 2)) == 1
