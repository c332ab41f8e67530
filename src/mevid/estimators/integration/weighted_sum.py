"""Z(beta) as a sum over weighted points, with its error."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mevid.estimators.common import pareto
from mevid.estimators.common.logspace import kish_size, logsumexp
from mevid.support.arrays import Array

# A convention: with fewer effective points than this, the error of the error is too large.
_FEWEST_EFFECTIVE_POINTS = 200
# From Vehtari et al. (2024): the tail is this many times the root of the number of weights.
_TAIL_FACTOR = 3
# A convention: a tail matters only if the largest weight is more than this share of the sum.
_NEGLIGIBLE_WEIGHT = 1e-3


class SumAtBeta(NamedTuple):
    log_z: float
    error: float
    weights: Array
    """(point): the posterior weights, with a sum of 1."""

    @property
    def effective_points(self) -> float:
        return float(kish_size(self.weights))

    @property
    def is_sound(self) -> bool:
        """Whether so many points share the sum that its error can be believed."""
        if not self.effective_points >= _FEWEST_EFFECTIVE_POINTS:
            return False
        if self.weights.max() < _NEGLIGIBLE_WEIGHT:
            return True
        log_weights = np.log(self.weights[self.weights > 0])
        tail = pareto.largest(log_weights, int(_TAIL_FACTOR * np.sqrt(len(log_weights))))
        return not pareto.tail_index(tail) > pareto.TOO_HEAVY


class WeightedSum(NamedTuple):
    """Z(beta) = sum(exp(log_weight - beta misfit)). The points of a batch are independent draws."""

    misfit: Array
    log_weight: Array
    batch: Array

    @classmethod
    def average(cls, parts: Sequence[WeightedSum], shares: Array) -> WeightedSum:
        firsts = np.cumsum([0] + [part.batch.max() + 1 for part in parts])
        fields = [
            (part.misfit, part.log_weight + np.log(share), part.batch + first)
            for part, share, first in zip(parts, shares / shares.sum(), firsts, strict=False)
        ]
        return cls(*map(np.concatenate, zip(*fields, strict=True)))

    def at(self, beta: float) -> SumAtBeta:
        """With normalised weights W, and n[b] points in batch b:

        error^2 = sum(W^2) - sum_b (sum of W in b)^2 / n[b]
        """
        terms = self.log_weight - beta * self.misfit
        log_z = float(logsumexp(terms))
        weights = np.exp(terms - log_z)
        totals, sizes = np.bincount(self.batch, weights), np.bincount(self.batch).clip(1)
        variance = weights @ weights - np.square(totals) @ (1 / sizes)
        return SumAtBeta(log_z, float(np.sqrt(np.maximum(variance, 0))), weights)
