"""Sums of numbers that are held as logarithms, and the weights that they give."""

import numpy as np

from mevid.support.arrays import Array

_TINY = np.finfo(float).tiny


def logsumexp(terms: Array, axis: int = -1) -> Array:
    """log(sum(exp(terms))) along `axis`, without overflow. An empty sum gives -inf.

    Importing scipy's would take longer than most commands do.
    """
    top = _finite_top(terms, axis)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.exp(terms - top).sum(axis)) + top.squeeze(axis))


def _finite_top(terms: Array, axis: int) -> Array:
    top: Array = terms.max(axis=axis, keepdims=True, initial=-np.inf)
    top[~np.isfinite(top)] = 0
    return top


def normalised(log_weights: Array) -> Array:
    """W[i] = exp(log_weights[i]) / sum_j exp(log_weights[j]), along the last axis."""
    weights: Array = np.exp(log_weights - _finite_top(log_weights, -1))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def kish_size(weights: Array) -> Array:
    """The number of equal weights that would give a mean the same error, along the last axis.

    It is (sum w)^2 / sum w^2, and 0 where all the weights are.
    """
    relative = weights / weights.max(axis=-1, keepdims=True, initial=_TINY)
    return np.asarray(
        relative.sum(axis=-1) ** 2 / np.maximum(np.square(relative).sum(axis=-1), _TINY)
    )


def resampled_rows(weight: Array, count: int) -> Array:
    """The rows at `count` even steps of the cumulative weight, which stand for equal weights.

    They keep their order. If the weights are whole numbers that sum to `count`, each row is
    repeated as often as its weight says.
    """
    cumulative = np.cumsum(weight)
    return np.asarray(cumulative.searchsorted((np.arange(count) + 0.5) * (cumulative[-1] / count)))


def softened(log_weights: Array, fewest_effective: float, most_tries: int) -> Array:
    """Normalised weights, replaced by their square roots until they rest on enough points."""
    for times in range(most_tries):
        weights = normalised(log_weights / 2**times)
        if kish_size(weights) >= fewest_effective:
            break
    return weights
