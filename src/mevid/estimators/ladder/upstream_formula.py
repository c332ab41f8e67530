"""The formula of odatse_plt_model_evidence."""

import numpy as np

from mevid.support.arrays import Array

# Numerical: squares are summed over this many runs at a time, to keep the temporary arrays small.
_RUNS_AT_ONCE = 512


def log_evidence(beta: Array, log_z: Array, volume: float, ndata: Array, weight: Array) -> Array:
    """The log evidence of a least-squares fit at each noise precision beta, as ODAT-SE defines it.

        log Z - log V + (n/2) log beta + sum_mu (n[mu]/2) log w[mu] - (n/2) log pi

    Z is the integral of exp(-beta f) over a uniform prior of volume V, and f = sum_mu w[mu] * (sum
    of squared residuals of dataset mu). The last three terms normalise Gaussian noise of variance
    1 / (2 beta w[mu]). `ndata` is n[mu], with sum n, and `weight` is w[mu], with sum 1; both are
    (dataset). `beta`, `log_z` and the result have one shape.

    The terms are added in the documented order, to round as ODAT-SE does.
    """
    half = ndata.sum() / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        total = log_z - np.log(volume)
        total += half * np.log(beta)
    total += np.sum(ndata / 2 * np.log(weight))
    total -= half * np.log(np.pi)
    return np.asarray(total)


def over_runs(values: Array, present: Array) -> tuple[Array, Array, Array]:
    """Mean, standard deviation (ddof=1) and count over the runs that reached each temperature.

    `values` and the flags `present` are (run, tstep), and the results are (tstep).
    """
    count = np.count_nonzero(present, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = values.sum(axis=0, where=present) / count
        starts = range(0, len(values), _RUNS_AT_ONCE)
        blocks = (slice(start, start + _RUNS_AT_ONCE) for start in starts)
        squares = sum(np.square(values[b] - mean).sum(axis=0, where=present[b]) for b in blocks)
        return mean, np.sqrt(squares / (count - 1)), count
