from itertools import product

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx

from mevid.estimators.ladder import smc_variance


def test_a_weighting_step_worked_by_hand():
    # W = (1/4, 3/4) and r = (5, 1), so m = 2.
    step = smc_variance.reweight(np.log([1, 3]) + 900, np.log([5, 1]) - 2000)
    assert step.log_z_increment + 2000 == approx(np.log(2))
    assert step.variance == approx((3 / 4) ** 2 / 4 + (3 / 4) ** 2 / 4)
    assert_allclose(step.log_weights + 1100, np.log([5, 3]))


def test_the_incremental_variance_is_that_of_log_normal_weights():
    count = 200_000
    step = smc_variance.reweight(np.zeros(count), np.random.default_rng(0).normal(0, 0.5, count))
    assert step.variance == approx(np.expm1(0.5**2) / count, rel=0.03)


def test_the_family_ess_sums_the_weights_in_each_family():
    ess = smc_variance.family_ess(np.array([4, 0, 4]), np.array([0.5, 0.25, 0.25]))
    assert ess == approx(1 / (0.75**2 + 0.25**2))


def test_lee_whiteley_at_its_extremes():
    variance = smc_variance.lee_whiteley(np.array([10, 10, 1]), 10, np.array([0, 1, 5]))
    assert_allclose(variance, [0, -1 / 9, 1], atol=1e-15)


def test_lee_whiteley_is_unbiased_over_every_outcome_of_a_small_filter():
    # Three particles are each 1 or 4. They are weighted by that, resampled, and weighted again.
    outcomes = []
    for start, parents in product(product([1, 4], repeat=3), product(range(3), repeat=3)):
        first, parents = np.array(start), np.array(parents)
        second = first[parents]
        probability = np.prod(second / first.sum()) / 8
        ess = smc_variance.family_ess(parents, second / second.sum())
        relative = smc_variance.lee_whiteley(np.array(ess), 3, np.array(1))
        outcomes.append((probability, first.mean() * second.mean(), relative))
    probability, z, relative = np.array(outcomes).T
    exact_z = (1 + 4**2) / 2
    assert probability @ z == approx(exact_z)
    assert probability @ (z**2 * relative) == approx(probability @ (z - exact_z) ** 2)


def test_a_genealogy_traced_by_hand():
    parents = [np.array([0, 0, 1, 2]), np.array([0, 1, 3, 3])]
    by_lag = smc_variance.fixed_lag(parents, np.array([0.1, 0.2, 0.3, 0.4]))
    # The ancestors are (0, 1, 2, 3), then (0, 1, 3, 3), then (0, 0, 2, 2).
    squares = np.array([0.30, 0.54, 0.58])
    assert_array_equal(by_lag.traced_resampling_events, [0, 1, 2])
    assert_array_equal(by_lag.distinct_ancestors, [4, 3, 2])
    assert_allclose(by_lag.family_ess, 1 / squares)
    assert_allclose(by_lag.variance_fixed_lag, 1 - (4 / 3) ** np.arange(1, 4) * (1 - squares))


def test_the_population_must_be_constant_and_plural():
    assert smc_variance.population_obstacle(np.array([2, 2])) == ""
    assert "constant particle count" in smc_variance.population_obstacle(np.array([5, 6]))
    assert "at least two particles" in smc_variance.population_obstacle(np.array([1, 1]))


def test_no_resampling_may_be_skipped():
    assert smc_variance.skipping_obstacle(np.array([0, 1, 2])) == ""
    assert "skipped" in smc_variance.skipping_obstacle(np.array([0, 1, 1]))
