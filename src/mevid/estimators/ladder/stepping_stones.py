"""The ladder of exchange Monte Carlo: Z(next beta) / Z(beta) = <exp(-(rise in beta) f)>."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array

# A convention: few batches are long ones, as autocorrelation needs, and ten still give the error
# to about a quarter of itself.
_BATCHES = 10


class Stones(NamedTuple):
    """Arrays are (tstep)."""

    log_z: Array
    fx_mean: Array
    fx_error: Array
    """sd(f) / sqrt(number of steps), which ignores autocorrelation."""
    acceptance: Array
    """The mean of the column `moved`."""
    variance_batches: Array
    """The jackknife variance of log_z."""


def stepping_stones(states: Iterable[Array], beta: Array, first: int, stop: int) -> Stones:
    """Stepping-stone estimate of log Z (Xie et al. 2011, Systematic Biology 60, 150).

        log Z[k] = sum_{j < k} log mean_i exp(-(beta[j+1] - beta[j]) * f[j, i])
        variance[k] = (B - 1) mean_b (log Z[k, -b] - mean_c log Z[k, -c])^2

    `beta` is (tstep) and rises, and log Z is relative to its first value. `states` yields blocks of
    rows (step, beta, f, moved) in any order, and i runs over first <= step < stop.

    The steps are cut into B consecutive batches, and log Z[k, -b] leaves batch b out at every
    temperature. This block jackknife takes the place of the paper's variance. It allows for the
    correlation between temperatures, and for autocorrelation that is short beside a batch.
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

    # Each batch is left out in turn, and at last none.
    is_used = ~np.eye(batches + 1, batches, dtype=bool)
    with np.errstate(divide="ignore", invalid="ignore"):
        used_sums = logsumexp(np.where(is_used[:, :, None], log_sums, -np.inf), axis=1)
        increments = used_sums - np.log(is_used @ moments[0])
    log_z = np.column_stack([np.zeros(batches + 1), increments[:, :-1].cumsum(axis=1)])
    count, total, squares, moves = moments.sum(axis=1)
    mean = total / count
    error = np.sqrt(np.maximum(squares / count - mean**2, 0) / np.maximum(count - 1, 1))
    variance = (batches - 1) * log_z[:-1].var(axis=0)
    return Stones(log_z[-1], mean, error, moves / count, variance)
