"""The formula of odatse_plt_model_evidence."""

import numpy as np

from mevid.support.arrays import Array


def log_evidence(beta: Array, log_z: Array, volume: float, ndata: Array, weight: Array) -> Array:
    """log Z - log V + (n/2) log beta + sum (n_mu/2) log w_mu - (n/2) log pi.

    `weight` is normalised. The terms are added in the documented order, to round as it does.
    """
    half = ndata.sum() / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        total = log_z - np.log(volume)
        total += half * np.log(beta)
    total += np.sum(ndata / 2 * np.log(weight))
    total -= half * np.log(np.pi)
    return np.asarray(total)


def over_runs(values: Array, present: Array) -> tuple[Array, Array, Array]:
    """Mean, standard deviation (ddof=1) and count over the runs that reached each temperature."""
    count = np.count_nonzero(present, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = values.sum(axis=0, where=present) / count
        blocks = (slice(start, start + 512) for start in range(0, len(values), 512))
        squares = sum(np.square(values[b] - mean).sum(axis=0, where=present[b]) for b in blocks)
        return mean, np.sqrt(squares / (count - 1)), count
