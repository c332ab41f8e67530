"""Descents end at known minima, with the known curvature, and never leave the region."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mevid.estimators.common.region import Region
from mevid.estimators.integration.descent import Descent
from mevid.estimators.integration.walls import Walls


def descend(energy_at, start, cube=None):
    cube = cube or Region.box(np.zeros(len(start)), np.ones(len(start)))
    descent = Descent(np.array(start, float), Walls.of(cube), np.inf)
    while not descent.has_ended:
        assert descent.steps < 40
        points = descent.next_points()
        assert cube.contains(points).all()
        descent.advance(energy_at(points))
    return descent


@settings(max_examples=20)
@given(st.integers(1, 8), st.integers(0, 1000))
def test_a_gaussian_gives_its_mean_and_precision(dimension, seed):
    rng = np.random.default_rng(seed)
    mean, root = rng.uniform(0.3, 0.7, dimension), rng.normal(0, 100, (dimension + 3, dimension))
    descent = descend(
        lambda points: np.square((points - mean) @ root.T).sum(axis=1) / 2, rng.random(dimension)
    )
    assert np.linalg.norm(root @ (descent.position - mean)) < 0.3
    # The walls add about 10.
    assert descent.precision == pytest.approx(root.T @ root, abs=15)


def test_a_curved_valley_is_followed_to_its_end():
    def rosenbrock(points):
        x, y = 4 * points.T - 2
        return 1000 * ((1 - x) ** 2 + 100 * (y - x**2) ** 2)

    assert descend(rosenbrock, [0.2, 0.75]).position == pytest.approx([0.75, 0.75], abs=0.003)


def test_against_a_constraint_it_ends_at_the_posteriors_mean_distance():
    cube = Region(
        np.zeros(2), np.ones(2), np.zeros(2, bool), np.array([[1.0, 1]]), np.array([-1.0])
    )
    descent = descend(lambda points: 500 * points.sum(axis=1), [0.9, 0.8], cube)
    assert descent.position.sum() - 1 == pytest.approx(1 / 500, rel=0.25)


def test_where_all_is_infinite_it_gives_up():
    descent = descend(lambda points: np.full(len(points), np.inf), [0.5, 0.5])
    assert (descent.height, descent.trail) == (np.inf, [])
