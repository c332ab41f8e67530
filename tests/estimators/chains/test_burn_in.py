import numpy as np
import pytest
from scipy import signal, stats

from mevid.estimators.chains import burn_in

COUNT = 3000
ONES = np.ones(COUNT)


def stationary(seed, correlation=0.0):
    noise = np.random.default_rng(seed).normal(0, np.sqrt(1 - correlation**2), COUNT)
    return signal.lfilter([1], [1, -correlation], noise)


@pytest.mark.parametrize("seed", range(5))
def test_mser_minimises_its_definition(seed):
    series = stationary(seed, 0.5) - 20 * np.exp(-np.arange(COUNT) / 60) - 37_000
    means = series.reshape(-1, 5).mean(axis=1)
    scores = [means[cut:].var() / len(means[cut:]) for cut in range(len(means) // 2 + 1)]
    assert burn_in.mser(series) == 5 * np.argmin(scores)


def test_mser_cuts_a_start_up_of_any_depth_exactly():
    assert burn_in.mser(np.append(np.full(200, -1e300), np.zeros(1000))) == 200


def test_stray_draws_are_found_in_any_order():
    points = np.random.default_rng(0).normal(size=(COUNT, 2))
    points[::100] += 9
    log_density = stats.norm.logpdf(points).sum(axis=1)
    assert burn_in.stray_share(points, log_density, ONES) == pytest.approx(0.01)
    sound = np.arange(COUNT) % 100 > 0
    assert burn_in.stray_share(points[sound], log_density[sound], ONES[sound]) == 0


@pytest.mark.parametrize("correlation", [0, 0.9])
def test_stationary_series_are_settled(correlation):
    assert not any(burn_in.is_unsettled(stationary(seed, correlation), ONES) for seed in range(50))


def test_a_steady_climb_is_unsettled_unless_it_is_slight():
    climb = np.linspace(0, 1, COUNT)
    assert burn_in.is_unsettled(stationary(0) + 2 * climb, ONES)
    assert burn_in.is_unsettled(stationary(0) + 1000 * climb, ONES)
    assert not burn_in.is_unsettled(stationary(0) + 0.5 * climb, ONES)


def test_a_start_up_is_unsettled_if_it_has_weight():
    is_early = np.arange(COUNT) < 30
    series = stationary(0) - 12 * is_early
    assert burn_in.is_unsettled(series, ONES)
    assert not burn_in.is_unsettled(series, np.where(is_early, 0.1, 1))


def test_an_infinite_value_is_unsettled():
    assert burn_in.is_unsettled(np.append(stationary(0)[1:], -np.inf), ONES)
