"""Where a chain's start-up ends, and whether it ever does."""

import numpy as np

from mevid.estimators.chains.autocorrelation import detrended, effective_size
from mevid.support.arrays import Array

# From White, Cobb and Spratt (2000): the 5 of MSER-5.
_BATCH = 5
# A convention: shorter series are not cut, and shorter thirds are not tested for drift.
_FEWEST_BATCHES = 4
_SHORTEST_THIRD = 10
# A convention: a row belongs to a start-up if it lies this many standard deviations below all
# later ones, and such rows matter once they have this share of the weight.
_START_UP_DEPTH = 3
MOST_START_UP_SHARE = 0.005
# A convention: a drift must reach this many standard errors, which is strict because the errors
# are themselves noisy. It must also reach this many standard deviations, since a long chain can
# make a harmless drift significant.
_SIGNIFICANT = 4
_LEAST_DRIFT = 0.5
# Derived: a sample of the posterior holds a stray draw with a probability below this.
_STRAY_CHANCE = 1e-3
# Numerical: a larger value could overflow when it is squared and summed.
_LARGEST_VALUE = 1e100


def mser(series: Array) -> int:
    """The rows to discard by MSER-5 (White 1997, Simulation 69, 323; White, Cobb and Spratt 2000).

        cut = 5 * argmin over c <= n / 2 of  sum_{j >= c} (y[j] - mean(y[c:]))^2 / (n - c)^2

    `series` is (draw) and finite, and y holds the n means of its batches of five rows. Weights are
    ignored.
    """
    count = len(series) // _BATCH
    if count < _FEWEST_BATCHES:
        return 0
    means = series[: count * _BATCH].reshape(count, _BATCH).mean(axis=1)[::-1]
    means = (means - means[0]).clip(-_LARGEST_VALUE, _LARGEST_VALUE)
    kept = np.arange(1.0, count + 1)
    squares = np.cumsum(means**2) - np.cumsum(means) ** 2 / kept
    return _BATCH * int((squares / kept**2)[::-1][: count // 2 + 1].argmin())


def is_unsettled(series: Array, weight: Array) -> bool:
    """Whether the series still holds a start-up far below the rest, or drifts.

    Both arrays are (draw), and the series is a log density after its burn-in. The rule is mevid's
    own.
    """
    if not np.isfinite(series).all():
        return True
    has_start_up = bool(weight @ is_start_up(series) > MOST_START_UP_SHARE * weight.sum())
    return has_start_up or _drifts(series, weight)


def is_start_up(series: Array) -> Array:
    """For each row, whether it lies before the `mser` cut, and far below all rows after it."""
    settled = series[mser(series) :]
    return np.asarray(series < settled.min() - _START_UP_DEPTH * settled.std())


def stray_share(points: Array, log_density: Array, weight: Array) -> float:
    """The share of the weight on draws so improbable that the posterior cannot have given them.

    `points` is (draw, parameter), and `log_density` is the normalised posterior's at each. Within
    a box of volume V, the places where the density is below e hold at most e V of the mass. So n
    draws reach them with a probability of at most n e V. The order of the rows plays no part.
    """
    log_volume = np.log(np.ptp(points, axis=0)).sum()
    is_stray = log_density + log_volume + np.log(len(points)) < np.log(_STRAY_CHANCE)
    return float(weight @ is_stray / weight.sum())


def _drifts(series: Array, weight: Array) -> bool:
    """Whether the means of the first and last thirds differ by more than their errors explain:

        |m1 - m3| > 4 sqrt(s1^2 / n1 + s3^2 / n3)    and    |m1 - m3| > 0.5 min(s1, s3)

    s and n are the standard deviation and the effective sample size of a third, once its linear
    trend is removed; a steady climb would otherwise pass for strong autocorrelation.

    The rule is mevid's own. Geweke's (1992) diagnostic also compares an early and a late mean, but
    those of the first 10% and the last 50%, with errors from spectral densities. It removes no
    trend, and asks for no least size of the difference.
    """
    third = len(series) // 3
    if third < _SHORTEST_THIRD:
        return False
    means, variances, spreads = [], [], []
    for part in (slice(third), slice(-third, None)):
        means.append(np.average(series[part], weights=weight[part]))
        residual = detrended(series[part])
        spreads.append(residual.var())
        variances.append(spreads[-1] / effective_size(residual, weight[part]))
    gap = abs(means[0] - means[1])
    is_significant = gap > _SIGNIFICANT * np.sqrt(sum(variances))
    return bool(is_significant and gap > _LEAST_DRIFT * np.sqrt(min(spreads)))
