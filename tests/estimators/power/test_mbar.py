"""MBAR on bins, against its equations on the draws themselves."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from power_runs import exact_log_z, exact_stones
from scipy.special import logsumexp

from benchmarks.power_problems import schedule
from mevid.estimators.chains import bridge
from mevid.estimators.power import multistate
from mevid.support.threads import Workers


def estimate(power, stones):
    return multistate.estimate(np.array(power), list(stones), 1, Workers())


@settings(max_examples=12)
@given(st.integers(0, 99), st.integers(4, 8), st.sampled_from([1, 3, 10]))
def test_it_solves_the_equations_of_the_unbinned_draws(seed, steps, size):
    power = schedule(steps)[::-1]
    stones = [one[: 200 + 20 * k] for k, one in enumerate(exact_stones(power, 400, size, seed))]
    log_z, exponents = exact_log_z(power, size), power[:, None] * np.concatenate(stones)
    log_lengths = np.log(list(map(len, stones)))
    for _ in range(150):
        mixture = logsumexp(exponents + (log_lengths - log_z)[:, None], axis=0)
        log_z = logsumexp(exponents - mixture, axis=1)
    found = estimate(power, stones)
    np.testing.assert_allclose(found.log_z, log_z - log_z[0], atol=found.noise / 100)


def test_two_powers_give_the_optimal_bridge_and_its_error():
    lower, higher = exact_stones([0, 1], 4000, size=1)
    with np.errstate(over="ignore"):
        expected = bridge.estimate(higher, np.ones(4000), 4000, lower)
    found = estimate([0, 1], [lower, higher])
    assert found.log_z[-1] == pytest.approx(expected.log_evidence, abs=1e-3)
    assert found.noise**2 == pytest.approx(sum(expected[1:]), rel=0.35)


@settings(max_examples=15)
@given(st.floats(-1e9, 1e9))
def test_a_constant_in_the_log_likelihood_goes_straight_into_the_evidence(constant):
    power = schedule(6)[::-1]
    stones = exact_stones(power, 100)
    moved, found = estimate(power, stones + constant), estimate(power, stones)
    assert moved.log_z[-1] - constant == pytest.approx(found.log_z[-1], abs=1e-3)


@pytest.mark.parametrize("impossible", [-np.inf, -1e300, -1e30])
def test_a_prior_that_the_data_mostly_rule_out(impossible):
    power = schedule(8)[::-1]
    stones = exact_stones(power, 3000)
    stones[0, np.random.default_rng(1).random(3000) < 0.75] = impossible
    found = estimate(power, stones)
    assert abs(found.log_z[-1] - exact_log_z() - np.log(0.25)) < 3 * found.noise < 0.25


def test_many_parameters():
    size, rng = 20_000, np.random.default_rng(0)
    power = np.expm1(np.linspace(0, np.log(201), 400)) / 200
    stones = -100 * rng.chisquare(size, (400, 300)) / (1 + 200 * power[:, None])
    found = estimate(power, stones)
    assert abs(found.log_z[-1] - exact_log_z(size=size)) < 3 * found.noise < 6
    assert found.steepness == pytest.approx(1, abs=0.02)
