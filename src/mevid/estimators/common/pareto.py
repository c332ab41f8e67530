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
# Numerical: this affects only the speed of `largest`.
_THINNING = 16


def largest(log_weights: Array, count: int) -> Array:
    """The `count` largest of a one-dimensional array, in no order; all, if it has no more."""
    if len(log_weights) <= count:
        return log_weights
    if len(log_weights) > 2 * _THINNING * count:
        # A part of the array gives a floor, which leaves few to partition.
        floor = largest(log_weights[::_THINNING], count).min()
        log_weights = log_weights[~(log_weights < floor)]
    # A view would keep the whole array alive.
    return np.partition(log_weights, -count)[-count:].copy()


def tail_index(log_tail: Array) -> float:
    """`tail_indices` of one tail, without the log weights that are not finite."""
    return float(tail_indices(log_tail[np.isfinite(log_tail)][np.newaxis])[0])


@np.errstate(all="ignore")
def tail_indices(log_tails: Array) -> Array:
    """The shape k of a generalised Pareto distribution, by Zhang and Stephens's estimator.

    `log_tails` is (tail, weight). A tail holds the logs of the largest weights in any order. The
    least is the threshold, and x[1..n] are the others' excesses over it, with first quartile q. On
    a grid j = 1..m of the rate theta = -k / scale:

        theta[j] = 1 / max(x) + (1 - sqrt(m / (j - 1/2))) / (3 q)
        k(theta) = mean_i log(1 - theta x[i])
        l(theta) = n (log(-theta / k(theta)) - k(theta) - 1)
        result = k(sum_j theta[j] exp(l(theta[j])) / sum_j exp(l(theta[j])))

    The sign is that of Vehtari et al.: the weights have moments of order below 1 / k. Their
    shrinkage of k towards 0.5 is not applied. The edge cases are mevid's own: NaN for too few
    weights; and where q is 0, inf if the log weights span a very wide range, else 0.
    """
    if log_tails.shape[1] < _FEWEST_WEIGHTS:
        return np.full(len(log_tails), np.nan)
    tails = np.sort(log_tails).astype(float)
    tails -= tails[:, -1:]
    excess = np.exp(tails[:, 1:]) - np.exp(tails[:, :1])
    count = excess.shape[1]
    quartile = excess[:, count // 4]
    points = _BASE_GRID_POINTS + int(np.sqrt(count))
    grid = 1 - np.sqrt(points / (np.arange(points) + 0.5))
    rate = 1 / excess[:, -1:] + grid / (_PRIOR_QUARTILES * quartile[:, None])
    shape = _shape(rate, excess)
    posterior = normalised(count * (np.log(-rate / shape) - shape - 1))
    fitted = _shape((posterior * rate).sum(axis=1, keepdims=True), excess)[:, 0]
    # Either one weight dwarfs the rest, or many are tied, which is no tail at all.
    is_dwarfed = -tails[:, (count + 1) // 4] > _WIDEST_TIED_LOG_RANGE
    return np.where(quartile < _SMALLEST_QUARTILE, np.where(is_dwarfed, np.inf, 0), fitted)


def _shape(rate: Array, excess: Array) -> Array:
    """k(theta) as (tail, theta), from `rate` (tail, theta) and `excess` (tail, weight)."""
    terms = np.einsum("tr,tw->trw", -rate, excess)
    return np.asarray(np.log1p(terms, out=terms) @ np.full(excess.shape[1], 1 / excess.shape[1]))
