import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.spatial.distance import cdist

from mevid.estimators.recycling.proposal_density import density, matches_gaussian_step


@pytest.mark.parametrize(("centre", "tolerance"), [(0, 1e-4), (90, 1e-2), (1000, 1e-8)])
def test_one_block_is_the_mixture_over_all_parents(centre, tolerance):
    rng = np.random.default_rng(0)
    parents = rng.normal(centre, 1.5, (700, 3))
    points = parents + rng.normal(size=parents.shape)
    exact = np.exp(-cdist(points, parents, "sqeuclidean") / 2).mean(axis=1)
    assert_allclose(density(parents, points, np.zeros(3), 7).mixture, exact, rtol=tolerance)


@pytest.mark.parametrize("period", [2.0, 7.0, 40.0])
def test_a_periodic_parameter_has_a_wrapped_gaussian(period):
    rng = np.random.default_rng(1)
    parents = rng.uniform(0, period, (300, 1))
    points = (parents + rng.normal(size=parents.shape)) % period
    exact = sum(stats.norm.pdf(points - parents.T + k * period) for k in range(-9, 10))
    found = density(parents, points, np.array([period]), 1).mixture / np.sqrt(2 * np.pi)
    assert_allclose(found, exact.mean(axis=1), rtol=1e-4)


def test_weights_from_many_blocks_integrate_a_density_to_one():
    rng = np.random.default_rng(2)
    parents = rng.normal(0, 2, (12_000, 2))
    points = parents + rng.normal(size=parents.shape)
    q = density(parents, points, np.zeros(2), 10).mixture / (2 * np.pi)
    assert np.mean(stats.norm(0, 2).pdf(points).prod(axis=1) / q) == pytest.approx(1, abs=0.01)


def test_only_a_point_far_from_all_other_parents_is_isolated():
    points = np.random.default_rng(3).uniform(-1, 1, (5000, 2))
    points[1234] = 30
    isolated = density(points + 0.1, points, np.zeros(2), 1).isolated
    assert isolated.tolist() == (np.arange(5000) == 1234).tolist()


def test_the_spread_check_tells_width_and_shape():
    rng = np.random.default_rng(4)
    step, period = np.array([0.1, 3]), np.zeros(2)
    moves = rng.normal(0, step, (20_000, 2))
    assert matches_gaussian_step(moves, step, period)
    assert not matches_gaussian_step(moves * [1, 1.1], step, period)
    assert not matches_gaussian_step(
        rng.uniform(-1, 1, moves.shape) * np.sqrt(3) * step, step, period
    )
    assert not matches_gaussian_step(np.vstack([moves, 8 * step]), step, period)


def test_the_spread_check_allows_for_wrapping():
    rng = np.random.default_rng(5)
    parents, step, period = rng.uniform(0, 5, (20_000, 1)), np.array([0.5]), np.array([5.0])
    moves = rng.normal(parents, step) % period - parents
    assert matches_gaussian_step(moves, step, period)
    assert not matches_gaussian_step(moves, 1.2 * step, period)
    assert not matches_gaussian_step(moves, step, np.zeros(1))


def test_each_parent_has_its_own_width_if_the_step_changed():
    rng = np.random.default_rng(0)
    parents, widths = rng.normal(size=(200, 2)), np.repeat([[1.0, 1.0], [0.3, 2.0]], 100, axis=0)
    points = parents + widths * rng.normal(size=(200, 2))
    kernels = np.exp(-np.square((points[:, None] - parents) / widths).sum(axis=2) / 2)
    exact = (kernels / widths.prod(axis=1)).mean(axis=1)
    assert_allclose(density(parents, points, np.zeros(2), 1, widths).mixture, exact, rtol=1e-3)
