"""A bent mixture draws from the density that it states, and a fit finds a known bend."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from mevid.estimators.integration import fitting
from mevid.estimators.integration.curved_mixture import CurvedMixture


def banana(count, dimension, rng):
    """The last coordinate follows the square of the first."""
    points = rng.normal(0, np.geomspace(1, 0.05, dimension), (count, dimension))
    points[:, -1] += 0.1 * points[:, 0] ** 2
    return points


def log_banana(points):
    straight = points.copy()
    straight[:, -1] -= 0.1 * points[:, 0] ** 2
    return stats.norm.logpdf(straight, 0, np.geomspace(1, 0.05, points.shape[1])).sum(axis=1)


def test_a_straight_component_is_a_student_t():
    mean, shape = np.array([1.0, -2, 0.5]), np.array([[2, 0.6, 0], [0.6, 1, -0.3], [0, -0.3, 0.5]])
    mixture = CurvedMixture.straight(np.ones(1), mean[None], shape[None])
    points = np.random.default_rng(0).normal(0, 3, (50, 3))
    exact = stats.multivariate_t(mean, 4 * shape, df=8).logpdf(points)
    assert mixture.widened(2).log_density(points) == pytest.approx(exact)


@settings(max_examples=8)
@given(st.integers(2, 6), st.integers(1, 3), st.integers(0, 1000))
def test_draws_and_density_integrate_a_known_function_to_one(dimension, components, seed):
    rng = np.random.default_rng(seed)
    points = banana(2000, dimension, rng)
    mixture = fitting.fit(points, np.ones(len(points)), components, rng)
    draws = mixture.draw(20_000, rng)
    ratio = np.exp(log_banana(draws) - mixture.log_density(draws))
    assert abs(ratio.mean() - 1) < 4 * stats.sem(ratio) < 0.05


def test_one_component_follows_a_curved_valley():
    rng = np.random.default_rng(1)
    points = banana(3000, 4, rng)
    mixture = fitting.fit(points, np.ones(len(points)), 1, rng)
    fresh = banana(3000, 4, rng)
    # The best straight Gaussian is log(3) = 1.1 away.
    assert 0 < np.mean(log_banana(fresh) - mixture.log_density(fresh)) < 0.15
