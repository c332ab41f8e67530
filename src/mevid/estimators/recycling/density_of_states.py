"""A weighted histogram of f, from which sums of exp(-beta f) follow for any beta."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# Numerical: the bins are even in asinh(4 coldest_beta (f - origin)). They are about 1/256 as wide
# as their distance from the origin, but no narrower than 1 / (1024 coldest_beta).
_BINS_PER_E_FOLD = 256
_LINEAR_SCALE = 4
_LOWEST, _HIGHEST = -8, 36
_BINS = (_HIGHEST - _LOWEST) * _BINS_PER_E_FOLD + 1
# Numerical: these bound the memory in use, and keep exp clear of slow subnormal results.
_BETAS_AT_ONCE = 64
_LEAST_EXPONENT = -500

# Derived: replacing f by its bin's mean lowers a log sum by (beta * width)^2 / 24. That stays
# below this while the mass lies at beta (f - origin) < 12.
PRECISION = 1e-4
"""What binning can cost a log sum, and so the least error that is ever reported."""


class Transform(NamedTuple):
    """Both arrays are (beta)."""

    log_sum: Array
    """log of the sum of weight * exp(-beta (f - origin))"""
    mean: Array
    """f - origin, averaged with those terms"""


@dataclass(frozen=True)
class Bins:
    """Bins that widen in proportion to their distance from `origin`, the lowest f.

    A histogram is (2, bin): the sum of the weights in each bin, and the sum of
    weight * (f - origin). Histograms over the same bins add.
    """

    origin: float
    coldest_beta: float

    def index(self, excess: Array) -> Array:
        """The bin of each value of f - origin."""
        scale = _LINEAR_SCALE * self.coldest_beta
        position = np.arcsinh(excess * scale).clip(_LOWEST, _HIGHEST)
        return np.asarray(((position - _LOWEST) * _BINS_PER_E_FOLD).astype(np.intp))

    def histograms(self, f: Array, *weights: Array) -> Array:
        """One histogram for each array of weights. `f` and the weights are (point)."""
        excess = f - self.origin
        index = self.index(excess)
        histograms = np.zeros((len(weights), 2, _BINS))
        for (total, moment), weight in zip(histograms, weights, strict=True):
            filled = slice(index.max(initial=-1) + 1)
            total[filled] = np.bincount(index, weight)
            moment[filled] = np.bincount(index, weight * excess)
        return histograms

    def histograms_by_group(self, f: Array, weight: Array, group: Array, groups: int) -> Array:
        """(group, 2, bin), over only those bins that hold any point. The arrays are (point)."""
        excess = f - self.origin
        index = self.index(excess)
        place = np.cumsum(np.bincount(index) > 0)
        count = int(place[-1])
        cell = group * count + place[index] - 1
        sums = [np.bincount(cell, w, groups * count) for w in (weight, weight * excess)]
        return np.reshape(sums, (2, groups, count)).swapaxes(0, 1)


def transform(histogram: Array, beta: Array) -> Transform:
    """The Laplace transform of a histogram, with bin j's weight W[j] at its mean excess e[j]:

        log_sum = log sum_j W[j] exp(-beta e[j]),    mean = -d log_sum / d beta

    `histogram` is (2, bin), and `beta` is (beta).
    """
    weight, moment = filled = histogram.compress(histogram[0] > 0, axis=1)
    if not len(weight):
        return Transform(np.full(len(beta), -np.inf), np.zeros(len(beta)))
    excess = moment / weight
    # With the lowest bin's factor taken out, none overflows and the sum never underflows.
    lowest, sums = excess.min(), np.empty((2, len(beta)))
    for start in range(0, len(beta), _BETAS_AT_ONCE):
        some = slice(start, start + _BETAS_AT_ONCE)
        factors = np.einsum("b,j->bj", beta[some], lowest - excess)
        np.exp(factors.clip(_LEAST_EXPONENT, 0, out=factors), out=factors)
        sums[:, some] = filled @ factors.T
    return Transform(np.log(sums[0]) - beta * lowest, sums[1] / sums[0])
