"""Power posteriors of a problem with an exact answer.

Each of `size` parameters has a standard Gaussian prior and the log likelihood -PRECISION x^2 / 2.
"""

import numpy as np
from helpers import autoregressive, write_chain

import mevid
from benchmarks.power_problems import schedule

POWERS, PRECISION = schedule(12), 200


def exact_log_z(power=1, size=3):
    return -size / 2 * np.log1p(PRECISION * np.asarray(power))


def exact_stones(powers=POWERS, draws=500, size=3, seed=0, correlation=0.0):
    """(power, draw)"""
    x = autoregressive(np.random.default_rng(seed), (len(powers), draws, size), correlation)
    return -np.square(x).sum(axis=2) * PRECISION / 2 / (1 + PRECISION * np.array(powers)[:, None])


def powers_result(powers=POWERS, stones=None, burn_in=None, **problem):
    stones = exact_stones(powers, **problem) if stones is None else stones
    return mevid.compute(mevid.from_power_posterior(powers, stones), burn_in=burn_in)


def write_revbayes(path, powers, stones):
    """RevBayes counts the states of each stone from the end of its burn-in."""
    columns = {
        "state": np.concatenate([100 * np.arange(26, 26 + len(stone)) for stone in stones]),
        "power": np.repeat(powers, [len(stone) for stone in stones]),
        "likelihood": np.concatenate(stones),
    }
    return write_chain(path, columns)
