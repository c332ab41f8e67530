import numpy as np
import pytest
from arviz_stats.base import array_stats
from helpers import autoregressive

from mevid.estimators.chains import convergence

RNG = np.random.default_rng
SLOW = autoregressive(RNG(0), (4, 1001), 0.9)
CHAINS = {
    "sound": SLOW,
    "alternating": autoregressive(RNG(1), (4, 1000), -0.5),
    "heavy tails, shifted": RNG(2).standard_cauchy((4, 1000)) + np.arange(4)[:, None],
    "one wider": SLOW * [[1], [1], [1], [5]],
    "a shared drift": SLOW + np.linspace(0, 4, 1001),
    "ties": SLOW.round(),
}


def diagnose(chains, weights=None):
    series = np.concatenate(chains)
    weight = np.ones(len(series)) if weights is None else np.concatenate(weights)
    return convergence.diagnose(series, convergence.split(weight, np.array(list(map(len, chains)))))


@pytest.mark.parametrize("name", CHAINS)
def test_r_hat_and_the_effective_sizes_are_those_of_arviz(name):
    chains = CHAINS[name]
    found = diagnose(chains)
    assert found.r_hat == pytest.approx(array_stats.rhat(chains, method="rank"), rel=1e-9)
    assert found.bulk_size == pytest.approx(array_stats.ess(chains, method="bulk"), rel=1e-6)
    assert found.folded_size == pytest.approx(array_stats.ess(chains, method="folded"), rel=1e-6)


def test_multiplicities_are_repeated_rows():
    weights = np.tile([1.0, 4, 2, 1], (4, 100))
    repeated = np.repeat(SLOW[:, :400], weights[0].astype(int), axis=1)
    found = diagnose(SLOW[:, :400], weights)
    assert found.r_hat == pytest.approx(array_stats.rhat(repeated), rel=1e-9)
    assert found.bulk_size == pytest.approx(array_stats.ess(repeated), rel=1e-6)


def test_importance_weights_decide_what_a_chain_is_a_sample_of():
    chains = RNG(3).normal([[-0.7], [0.7]], 1, (2, 4000))
    assert diagnose(chains).r_hat > 1.2
    assert diagnose(chains, np.exp(chains * [[0.7], [-0.7]])).r_hat < 1.01


def test_a_short_sound_chain_spoils_nothing():
    short = autoregressive(RNG(4), (1, 12), 0.99)[0] + 1.5
    found, without = diagnose([*SLOW, short, short[:3]]), diagnose(SLOW)
    assert found.r_hat == pytest.approx(without.r_hat, abs=0.01)
    assert not found.apart


@pytest.mark.parametrize("place", [0, 6], ids=["at the centre", "far out"])
def test_one_stuck_walker_among_many_is_found(place):
    walkers = autoregressive(RNG(5), (100, 1000), 0.9)
    assert not diagnose(walkers).apart
    walkers[17] = place + walkers[17] / 100
    assert diagnose(walkers).apart == [17]
