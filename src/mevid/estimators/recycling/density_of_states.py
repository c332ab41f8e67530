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
# Numerical: these bound the memory in use, and keep exp clear of slow subnormal results.
_FACTORS_AT_ONCE = 1 << 16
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
    weight * (f - origin). It ends with the last bin that holds a point.
    """

    origin: float
    coldest_beta: float

    def index(self, excess: Array) -> Array:
        """The bin of each value of f - origin."""
        scale = _LINEAR_SCALE * self.coldest_beta
        position = np.arcsinh(excess * scale).clip(_LOWEST, _HIGHEST)
        return np.asarray(((position - _LOWEST) * _BINS_PER_E_FOLD).astype(np.intp))

    def histograms(self, f: Array, *weights: Array) -> list[Array]:
        """One histogram for each array of weights. `f` and the weights are (point)."""
        excess = f - self.origin
        index = self.index(excess)
        return [
            np.array([np.bincount(index, weight), np.bincount(index, weight * excess)], float)
            for weight in weights
        ]

    def histograms_by_group(self, f: Array, weight: Array, group: Array, groups: int) -> Array:
        """(group, 2, bin), over only those bins that hold any point. The arrays are (point)."""
        excess = f - self.origin
        index = self.index(excess)
        place = np.cumsum(np.bincount(index) > 0)
        count = int(place[-1])
        cell = group * count + place[index] - 1
        sums = [np.bincount(cell, w, groups * count) for w in (weight, weight * excess)]
        return np.reshape(sums, (2, groups, count)).swapaxes(0, 1)


def added(one: Array, other: Array) -> Array:
    """The histogram of the points of two that have the same bins."""
    total = np.zeros((2, max(one.shape[1], other.shape[1])))
    for part in (one, other):
        total[:, : part.shape[1]] += part
    return total


def transform(histogram: Array, beta: Array) -> Transform:
    """The Laplace transform of a histogram, with bin j's weight W[j] at its mean excess e[j]:

        log_sum = log sum_j W[j] exp(-beta e[j]),    mean = -d log_sum / d beta

    `histogram` is (2, bin), and `beta` is (beta).
    """
    weight, moment = filled = histogram.compress(histogram[0] > 0, axis=1)
    if not len(weight):
        return Transform(np.full(len(beta), -np.inf), np.zeros(len(beta)))
    log_unit, (total, total_moment) = _boltzmann_sums(filled, moment / weight, beta)
    return Transform(np.log(total) + log_unit, total_moment / total)


def log_sums(histograms: Array, beta: Array) -> Array:
    """(group, beta): `transform`'s log_sum for each of the histograms (group, 2, bin).

    One that is far below the others comes out too high, though still negligible beside them.
    """
    group, cell = np.nonzero(histograms[:, 0] > 0)
    weight, moment = histograms[group, :, cell].T
    weights = np.zeros((len(histograms), len(cell)))
    weights[group, np.arange(len(cell))] = weight
    log_unit, sums = _boltzmann_sums(weights, moment / weight, beta)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(sums) + log_unit)


def _boltzmann_sums(weights: Array, excess: Array, beta: Array) -> tuple[Array, Array]:
    """sum_j weights[k, j] exp(-beta excess[j]), as the log of a unit (beta) and sums (k, beta).

    The unit is the factor of the lowest excess, so that no term overflows and one is whole.
    """
    lowest, sums = excess.min(), np.empty((len(weights), len(beta)))
    at_once = 1 + _FACTORS_AT_ONCE // len(excess)
    for start in range(0, len(beta), at_once):
        some = slice(start, start + at_once)
        factors = np.einsum("b,j->bj", beta[some], lowest - excess)
        np.exp(factors.clip(_LEAST_EXPONENT, 0, out=factors), out=factors)
        sums[:, some] = weights @ factors.T
    return -beta * lowest, sums
