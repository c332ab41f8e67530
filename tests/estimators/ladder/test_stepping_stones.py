import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import sem

from mevid.estimators.ladder.stepping_stones import stepping_stones

BETA = np.array([1.0, 1.5, 3.0, 5.0])


def draws(rng, steps):
    """(step, tstep) values of an f for which Z is proportional to beta^-2."""
    return rng.gamma(2, 1 / BETA, (steps, len(BETA)))


def rows_of(f):
    """The walkers move at every fourth step."""
    step, level = np.indices(f.shape).reshape(2, -1)
    return np.column_stack([step, BETA[level], f.ravel(), step % 4 == 0])


def direct_log_z(f):
    increments = logsumexp(-np.diff(BETA) * f[:, :-1], axis=0) - np.log(len(f))
    return np.append(0, increments.cumsum())


@pytest.mark.parametrize("least_f", [0, 1000])
def test_shuffled_blocks_give_the_direct_sums_over_the_steps_asked_for(least_f):
    rng = np.random.default_rng(0)
    f = least_f + draws(rng, 130)
    stones = stepping_stones(np.array_split(rng.permutation(rows_of(f)), 7), BETA, 20, 120)
    assert_allclose(stones.log_z, direct_log_z(f[20:120]))
    assert_allclose(stones.fx_mean, f[20:120].mean(axis=0))
    assert_allclose(stones.fx_error, sem(f[20:120]), 1e-6)
    assert_allclose(stones.acceptance, 0.25)


@pytest.mark.parametrize(("steps", "batches"), [(50, 10), (4, 4)])
def test_the_variance_is_the_jackknife_by_deletion(steps, batches):
    f = draws(np.random.default_rng(0), steps)
    left_out = [direct_log_z(np.delete(f, b, 0)) for b in np.split(np.arange(steps), batches)]
    pseudovalues = batches * direct_log_z(f) - (batches - 1) * np.array(left_out)
    stones = stepping_stones([rows_of(f)], BETA, 0, steps)
    assert_allclose(stones.variance_batches, pseudovalues.var(axis=0, ddof=1) / batches)


def test_autocorrelated_draws_give_log_z_within_an_honest_error():
    rng = np.random.default_rng(0)
    chains = (draws(rng, 100).repeat(5, axis=0) for _ in range(300))
    runs = [stepping_stones([rows_of(f)], BETA, 0, 500) for f in chains]
    misses = np.array([run.log_z[-1] for run in runs]) + 2 * np.log(5)
    variance = np.mean([run.variance_batches[-1] for run in runs])
    assert abs(misses.mean()) < 3 * sem(misses)
    assert variance == pytest.approx(misses.var(), rel=0.2)
