"""Statistics of autocorrelated series."""

from collections.abc import Sequence

import numpy as np

from mevid.support.arrays import Array

# A convention: a series shorter than two pairs of lags gives no error.
_FEWEST_POINTS = 4
# Numerical: these bound the cost. A longer series is averaged in batches for its autocovariance,
# and thinned for R-hat.
_MOST_POINTS = 1 << 16
_R_HAT_POINTS = 20_000
# Numerical: ranks are taken among at most this many values of a series, or of each chain.
_RANK_LEVELS = 64
_R_HAT_RANK_LEVELS = 5000
# Numerical: this keeps chains that never move from dividing by 0.
_TINY = 1e-300


def variance_of_mean(series: Array) -> float:
    """Geyer's initial positive sequence estimator (1992, Statistical Science 7, 473).

        Var(mean) = (2 sum_{k < K} (c[2k] + c[2k+1]) - c[0]) / n

    `series` is (n), c is its autocovariance with divisor n, and K is the first pair whose sum is
    not positive. Two rules are mevid's own. The result is at least c[0] / n, so negative
    autocorrelation earns nothing. A series of 65,536 values or more is first replaced by batch
    means. The result is NaN for fewer than 4 values.
    """
    batch = 1 + len(series) // _MOST_POINTS
    means = series[: len(series) // batch * batch].reshape(-1, batch).mean(axis=1)
    count = len(means)
    if count < _FEWEST_POINTS:
        return np.nan
    periodogram = np.abs(np.fft.rfft(means - means.mean(), 2 << count.bit_length())) ** 2
    covariance = np.fft.irfft(periodogram)[: count // 2 * 2] / count
    pairs = covariance[::2] + covariance[1::2]
    positive = pairs[np.logical_and.accumulate(pairs > 0)]
    return float(max(2 * positive.sum() - covariance[0], covariance[0]) / count)


def weighted_mean(series: Array, weight: Array) -> tuple[float, float]:
    """The mean m = sum w x / sum w, and its variance. Both arrays are (draw).

    By the delta method for a ratio, that is the `variance_of_mean` of w (x - m) / mean(w).
    """
    mean = float(weight @ series / weight.sum())
    return mean, variance_of_mean(weight * (series - mean) / weight.mean())


def effective_size(series: Array, weight: Array) -> float:
    """The effective sample size of one chain: Var(x) / Var(mean of x), both weighted.

    Both arrays are (draw). The result is 1 if the series is constant, or too short for an error.
    """
    mean, variance = weighted_mean(series, weight)
    spread = weight @ (series - mean) ** 2 / weight.sum()
    return float(spread / variance) if variance > 0 else 1.0


def ranks(series: Array) -> Array:
    """For each value of (draw), how many of up to 64 evenly spaced draws lie below it.

    Such coarse ranks are enough to keep a heavy tail from hiding how slowly the bulk moves.
    """
    return np.searchsorted(np.sort(series[:: 1 + len(series) // _RANK_LEVELS]), series)


def rank_r_hat(chains: Sequence[Array], weights: Sequence[Array]) -> float:
    """A potential scale reduction factor on ranks, after Gelman and Rubin.

        R = sqrt(1 + B / W)

    B is the variance of the chains' mean ranks, with divisor m - 1 for m chains, and W is the mean
    of the variances within them. Each chain and its weights are (draw); the lengths may differ.

    This form is mevid's own. Gelman and Rubin (1992, Statistical Science 7, 457) use the values
    themselves, and have factors in n and m that it leaves out. Ranks keep heavy tails from hiding a
    disagreement, as in Vehtari et al. (2021, Bayesian Analysis 16, 667). Unlike there, the ranks
    are not turned into normal scores, and the chains are neither split nor folded. So it misses a
    drift that all chains share, and chains that differ only in spread.
    """
    pooled = [chain[:: 1 + len(chain) // _R_HAT_RANK_LEVELS] for chain in chains]
    scale = np.sort(np.concatenate(pooled))
    means, variances = [], []
    for chain, weight in zip(chains, weights, strict=True):
        thinned = slice(None, None, 1 + len(chain) // _R_HAT_POINTS)
        ranked = np.searchsorted(scale, chain[thinned])
        means.append(np.average(ranked, weights=weight[thinned]))
        variances.append(np.average((ranked - means[-1]) ** 2, weights=weight[thinned]))
    return float(np.sqrt(1 + np.var(means, ddof=1) / (np.mean(variances) + _TINY)))
