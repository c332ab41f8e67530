"""The ladder of exchange Monte Carlo: Z(next beta) / Z(beta) = <exp(-(rise in beta) f)>."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array

_BATCHES = 10


class Stones(NamedTuple):
    log_z: Array
    fx_mean: Array
    fx_error: Array
    acceptance: Array
    variance_batches: Array


def stepping_stones(states: Iterable[Array], beta: Array, first: int, stop: int) -> Stones:
    """From rows of (step, beta, f, moved), using steps `first` to `stop` at every temperature.

    The variance is a jackknife over stretches of time, which allows for autocorrelation and for
    the correlation between temperatures.
    """
    batches, rise = min(_BATCHES, stop - first), np.diff(beta, append=beta[-1])
    cells = batches * len(beta)
    log_sums: Array = np.full(cells, -np.inf)
    moments: Array = np.zeros((4, cells))
    for rows in states:
        step, temperature, f, moved = rows[(rows[:, 0] >= first) & (rows[:, 0] < stop)].T
        level = np.searchsorted(beta, temperature)
        cell = ((step - first) * batches // (stop - first)).astype(int) * len(beta) + level
        terms, top = -rise[level] * f, np.full(cells, -np.inf)
        np.maximum.at(top, cell, terms)
        with np.errstate(divide="ignore"):
            sums = np.log(np.bincount(cell, np.exp(terms - top[cell]), cells)) + top
        log_sums = np.logaddexp(log_sums, sums)
        moments += [np.bincount(cell, weights, cells) for weights in (None, f, f * f, moved)]

    log_sums, moments = log_sums.reshape(batches, -1), moments.reshape(4, batches, -1)

    def log_z(used: Array) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            increments = logsumexp(log_sums[used], axis=0) - np.log(moments[0, used].sum(axis=0))
        return np.append(0, np.cumsum(increments[:-1]))

    left_out = np.array([log_z(used) for used in ~np.eye(batches, dtype=bool)])
    count, total, squares, moves = moments.sum(axis=1)
    mean = total / count
    error = np.sqrt(np.maximum(squares / count - mean**2, 0) / np.maximum(count - 1, 1))
    variance = (batches - 1) * left_out.var(axis=0)
    return Stones(log_z(np.ones(batches, bool)), mean, error, moves / count, variance)
