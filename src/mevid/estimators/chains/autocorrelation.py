"""Statistics of autocorrelated series."""

from collections.abc import Sequence

import numpy as np

from mevid.support.arrays import Array

_MOST_POINTS = 1 << 16


def variance_of_mean(series: Array) -> float:
    """By Geyer's (1992) initial positive sequence, over batch means where the series is long."""
    batch = 1 + len(series) // _MOST_POINTS
    means = series[: len(series) // batch * batch].reshape(-1, batch).mean(axis=1)
    count = len(means)
    if count < 4:
        return np.nan
    periodogram = np.abs(np.fft.rfft(means - means.mean(), 2 << count.bit_length())) ** 2
    covariance = np.fft.irfft(periodogram)[: count // 2 * 2] / count
    pairs = covariance[::2] + covariance[1::2]
    positive = pairs[np.logical_and.accumulate(pairs > 0)]
    return float(max(2 * positive.sum() - covariance[0], covariance[0]) / count)


def weighted_mean(series: Array, weight: Array) -> tuple[float, float]:
    """The mean, and its variance."""
    mean = float(weight @ series / weight.sum())
    return mean, variance_of_mean(weight * (series - mean) / weight.mean())


def effective_size(series: Array, weight: Array) -> float:
    mean, variance = weighted_mean(series, weight)
    spread = weight @ (series - mean) ** 2 / weight.sum()
    return float(spread / variance) if variance > 0 else 1.0


def ranks(series: Array) -> Array:
    """Roughly, which is enough to keep a heavy tail from hiding how slowly the bulk moves."""
    return np.searchsorted(np.sort(series[:: 1 + len(series) // 64]), series)


def r_hat(chains: Sequence[Array], weights: Sequence[Array]) -> float:
    """Gelman and Rubin's statistic, on ranks so that heavy tails do not hide a disagreement."""
    scale = np.sort(np.concatenate([chain[:: 1 + len(chain) // 5000] for chain in chains]))
    means, variances = [], []
    for chain, weight in zip(chains, weights, strict=True):
        thinned = slice(None, None, 1 + len(chain) // 20_000)
        ranked = np.searchsorted(scale, chain[thinned])
        means.append(np.average(ranked, weights=weight[thinned]))
        variances.append(np.average((ranked - means[-1]) ** 2, weights=weight[thinned]))
    return float(np.sqrt(1 + np.var(means, ddof=1) / (np.mean(variances) + 1e-300)))
