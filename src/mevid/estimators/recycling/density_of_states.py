"""A weighted histogram of f, from which sums of exp(-beta f) follow for any beta."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array

_BINS_PER_E_FOLD = 256
_LOWEST, _HIGHEST = -8, 36
_BINS = (_HIGHEST - _LOWEST) * _BINS_PER_E_FOLD + 1

PRECISION = 1e-4
"""What binning can cost a log sum."""


class Transform(NamedTuple):
    log_sum: Array
    """log of the sum of weight * exp(-beta (f - origin))"""
    mean: Array
    """f - origin, averaged with those terms"""


@dataclass(frozen=True)
class Bins:
    """Bins that widen in proportion to their distance from `origin`, the lowest f.

    A histogram is (2, bins): the weight in each bin and its first moment. Histograms add.
    """

    origin: float
    coldest_beta: float

    def index(self, excess: Array) -> Array:
        position = np.arcsinh(excess * (4 * self.coldest_beta)).clip(_LOWEST, _HIGHEST)
        return np.asarray(((position - _LOWEST) * _BINS_PER_E_FOLD).astype(np.intp))

    def histograms(self, f: Array, *weights: Array) -> Array:
        """One histogram for each array of weights."""
        excess = f - self.origin
        index = self.index(excess)
        sums = [
            [np.bincount(index, w, _BINS), np.bincount(index, w * excess, _BINS)] for w in weights
        ]
        return np.array(sums, float)


def transform(histogram: Array, beta: Array) -> Transform:
    weight, moment = histogram[:, histogram[0] > 0]
    excess = moment / weight
    log_sums, means = [], []
    for some in np.array_split(beta, 1 + len(beta) // 256):
        terms = np.log(weight) - some[:, None] * excess
        log_sums.append(logsumexp(terms))
        means.append(np.exp(np.maximum(terms - log_sums[-1][:, None], -700)) @ excess)
    return Transform(np.concatenate(log_sums), np.concatenate(means))
