"""How the stones at two neighbouring powers agree."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.power.histogram import Histogram
from mevid.support.arrays import Array

# Numerical: this keeps the squares of the weights within the range of a float.
_LARGEST_EXPONENT = 300.0


class Gap(NamedTuple):
    overlap: float
    """1 if the two stones are alike, and 0 if they have nothing in common."""
    mismatch: float
    """Its expectation is 0 if the stones are samples at their powers."""
    sensitivity: float
    """The change in `mismatch` for each relative change in the difference of the powers."""
    lower_errors: Array
    higher_errors: Array
    """(batch): what each batch of the two stones adds to the error of `mismatch`."""


def compare(histogram: Histogram, lower: int, rise: float, log_ratio: float, batch: int) -> Gap:
    """The stone `lower` and the next, whose power is higher by `rise` and log Z by `log_ratio`.

        p = 1 / (1 + exp(log_ratio - rise * L)),    q = 1 - p
        overlap = mean of p over the lower stone + mean of q over the higher

    Weighted by p and by q, the two stones are samples of one and the same density, the bridge of
    Bennett (1976, J. Comput. Phys. 22, 245). The mismatch is the difference between their weighted
    means of p. That check is mevid's own.
    """
    exponent = (histogram.exponents(rise) - log_ratio).clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT)
    mean_p, own_p, lower_errors = _side(histogram, lower, 1 / (1 + np.exp(-exponent)), batch)
    mean_q, own_q, higher_errors = _side(histogram, lower + 1, 1 / (1 + np.exp(exponent)), batch)
    # Across a small gap p is linear in L, with the slope rise * p * q.
    variance = (mean_p * (own_p - mean_p) + mean_q * (own_q - mean_q)) / 2
    overlap, sensitivity = min(mean_p + mean_q, 1.0), variance / (own_p * own_q)
    return Gap(overlap, 1 - own_p - own_q, sensitivity, -lower_errors, -higher_errors)


def _side(
    histogram: Histogram, stone: int, weight: Array, batch: int
) -> tuple[float, float, Array]:
    """The mean of the weight, its mean when weighted by itself, and the errors of the latter."""
    counts = histogram.counts[stone]
    total = counts @ weight
    own = counts @ weight**2 / total
    return (
        total / counts.sum(),
        own,
        histogram.errors(stone, weight * (weight - own) / total, batch),
    )
