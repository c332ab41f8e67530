"""Statistics of autocorrelated series."""

import numpy as np

from mevid.support.arrays import Array

# A convention: a series shorter than two pairs of lags gives no error.
_FEWEST_POINTS = 4
# Numerical: this bounds the cost. A longer series is averaged in batches.
_MOST_POINTS = 1 << 16


def lagged_products(series: Array) -> Array:
    """sum_i x[i] x[i + lag] for each lag, along the last axis. x is the series less its mean."""
    count = series.shape[-1]
    centred = series - series.mean(axis=-1, keepdims=True)
    spectrum = np.fft.rfft(centred, 2 << (count - 1).bit_length())
    return np.fft.irfft(spectrum.real**2 + spectrum.imag**2)[..., :count]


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
    covariance = lagged_products(means)[: count // 2 * 2] / count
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


def detrended(series: Array) -> Array:
    """The series without its least-squares slope over time. Its mean stays."""
    time = np.linspace(-1, 1, len(series))
    return np.asarray(series - time * (time @ series) / (time @ time))
