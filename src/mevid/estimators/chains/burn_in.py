"""Where a chain's start-up ends, and whether it ever does."""

import numpy as np

from mevid.estimators.chains.autocorrelation import effective_size
from mevid.support.arrays import Array

_BATCH = 5


def mser(series: Array) -> int:
    """The rows to discard by MSER-5 (White 1997; White, Cobb and Spratt 2000).

    That is the cut, in the first half, that leaves the least squared error for the mean of the
    rest, judged from batches of five rows. Rows up to the last infinite one always go.
    """
    infinite = np.flatnonzero(~np.isfinite(series))
    start = int(infinite[-1]) + 1 if len(infinite) else 0
    count = (len(series) - start) // _BATCH
    if count < 4:
        return min(start, len(series) - 1)
    means = series[start : start + count * _BATCH].reshape(count, _BATCH).mean(axis=1)[::-1]
    means = (means - means[0]).clip(-1e100, 1e100)
    kept = np.arange(1.0, count + 1)
    squares = np.cumsum(means**2) - np.cumsum(means) ** 2 / kept
    return start + _BATCH * int((squares / kept**2)[::-1][: count // 2 + 1].argmin())


def is_unsettled(series: Array, weight: Array) -> bool:
    """Whether the series still holds a start-up far below the rest, or drifts."""
    if not np.isfinite(series).all():
        return True
    cut = mser(series)
    start_up = series[:cut] < series[cut:].min() - 3 * series[cut:].std()
    return bool(weight[:cut] @ start_up > 0.005 * weight.sum()) or _drifts(series, weight)


def _drifts(series: Array, weight: Array) -> bool:
    """Whether the first and last thirds differ by more than their own wandering explains.

    Geweke's (1992) test, with each third's trend removed before its error is judged: a steady
    climb would otherwise pass for strong autocorrelation.
    """
    third = len(series) // 3
    if third < 10:
        return False
    means, variances, spreads = [], [], []
    for part in (slice(third), slice(-third, None)):
        values, time = series[part], np.linspace(-1, 1, third)
        means.append(np.average(values, weights=weight[part]))
        residual = values - time * (time @ values) / (time @ time)
        spreads.append(residual.var())
        variances.append(spreads[-1] / effective_size(residual, weight[part]))
    gap = abs(means[0] - means[1])
    return bool(gap > 4 * np.sqrt(sum(variances)) and gap > 0.5 * np.sqrt(min(spreads)))
