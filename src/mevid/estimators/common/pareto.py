"""How heavy the tail of importance weights is.

Zhang and Stephens (2009), Technometrics 51, 316, as used by Vehtari et al. (2024), "Pareto
smoothed importance sampling", JMLR 25(72).
"""

import numpy as np

from mevid.estimators.common.logspace import normalised
from mevid.support.arrays import Array

# From Vehtari et al. (2024): above this tail index, a mean of weights converges too slowly to use.
TOO_HEAVY = 0.7
# A convention: fewer weights than this say too little about a tail.
_FEWEST_WEIGHTS = 10
# A convention, shared with ArviZ: the grid has this many points, plus the root of the sample size.
_BASE_GRID_POINTS = 30
# From Zhang and Stephens (2009): the prior's scale is 1 / (3 * first quartile).
_PRIOR_QUARTILES = 3
# Numerical: the grid divides by the first quartile, so one below this counts as 0.
_SMALLEST_QUARTILE = 1e-200
# A convention: with a quartile of 0, a wider range of log weights is read as underflow, not ties.
_WIDEST_TIED_LOG_RANGE = 100


def largest(log_weights: Array, count: int) -> Array:
    """The `count` largest of a one-dimensional array, in no order; all, if it has no more."""
    if len(log_weights) <= count:
        return log_weights
    # A view would keep the whole array alive.
    return np.partition(log_weights, -count)[-count:].copy()


def tail_index(log_tail: Array) -> float:
    """The shape k of a generalised Pareto distribution, by Zhang and Stephens's estimator.

    `log_tail` is (weight), and holds the logs of the largest weights in any order. The least is
    the threshold, and x[1..n] are the others' excesses over it, with first quartile q. On a grid
    j = 1..m of the rate theta = -k / scale:

        theta[j] = 1 / max(x) + (1 - sqrt(m / (j - 1/2))) / (3 q)
        k(theta) = mean_i log(1 - theta x[i])
        l(theta) = n (log(-theta / k(theta)) - k(theta) - 1)
        result = k(sum_j theta[j] exp(l(theta[j])) / sum_j exp(l(theta[j])))

    The sign is that of Vehtari et al.: the weights have moments of order below 1 / k. Their
    shrinkage of k towards 0.5 is not applied. The edge cases are mevid's own: NaN for too few
    finite log weights; and where q is 0, inf if the log weights span a very wide range, else 0.
    """
    tail = np.sort(log_tail[np.isfinite(log_tail)]).astype(float)
    if len(tail) < _FEWEST_WEIGHTS:
        return np.nan
    excess = np.exp(tail[1:] - tail[-1]) - np.exp(tail[0] - tail[-1])
    count, quartile = len(excess), excess[len(excess) // 4]
    if quartile < _SMALLEST_QUARTILE:
        # Either one weight dwarfs the rest, or many are tied, which is no tail at all.
        return np.inf if tail[-1] - tail[len(tail) // 4] > _WIDEST_TIED_LOG_RANGE else 0.0
    points = _BASE_GRID_POINTS + int(np.sqrt(count))
    grid = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    rate = 1 / excess[-1] + grid / (_PRIOR_QUARTILES * quartile)
    shape = np.log1p(-rate[:, None] * excess).mean(axis=1)
    posterior = normalised(count * (np.log(-rate / shape) - shape - 1))
    return float(np.log1p(-(posterior @ rate) * excess).mean())
