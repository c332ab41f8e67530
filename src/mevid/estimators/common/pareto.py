"""How heavy the tail of importance weights is.

Zhang and Stephens (2009), Technometrics 51, 316, as used by Vehtari et al. (2024), "Pareto
smoothed importance sampling", JMLR 25(72).
"""

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.support.arrays import Array

TOO_HEAVY = 0.7
"""Above this tail index, a mean of the weights converges too slowly to be trusted."""


def largest(log_weights: Array, count: int) -> Array:
    """The `count` largest, in no order."""
    return np.partition(log_weights, -count)[-count:] if len(log_weights) > count else log_weights


def tail_index(log_tail: Array) -> float:
    """The shape k of a generalised Pareto distribution fitted to the logs of large weights."""
    tail = np.sort(log_tail[np.isfinite(log_tail)]).astype(float)
    if len(tail) < 10:
        return np.nan
    excess = np.exp(tail[1:] - tail[-1]) - np.exp(tail[0] - tail[-1])
    count, quartile = len(excess), excess[len(excess) // 4]
    if quartile < 1e-200:
        # Either one weight dwarfs the rest, or many are tied, which is no tail at all.
        return np.inf if tail[-1] - tail[len(tail) // 4] > 100 else 0.0
    points = 30 + int(np.sqrt(count))
    rate = 1 / excess[-1] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * quartile)
    shape = np.log1p(-rate[:, None] * excess).mean(axis=1)
    posterior = normalised(count * (np.log(-rate / shape) - shape - 1))
    return float(np.log1p(-(posterior @ rate) * excess).mean())
