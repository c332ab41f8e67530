"""The bridge across the gap between two neighbouring powers."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import bridge
from mevid.support.arrays import Array

# Numerical: the bridge is placed with about this many draws from each side. Its place affects the
# variance only to second order, so one pass over all the draws then suffices.
_PILOT_DRAWS = 1000
# Numerical: this keeps the squares of the terms within the range of a float.
_LARGEST_EXPONENT = 300.0


class Side(NamedTuple):
    """What one stone's draws do to a gap's results, by the delta method.

    The arrays are (batch), and hold the errors that each batch of draws brings about.
    """

    log_ratio: Array
    mismatch: Array
    spread: float
    """The standard deviation of the terms of `log_ratio`, relative to their mean."""


class Gap(NamedTuple):
    log_ratio: float
    """log Z(higher power) - log Z(lower power)"""
    overlap: float
    """1 if the two stones are alike, and 0 if they have nothing in common."""
    mismatch: float
    """Its expectation is 0 if the stones are samples at their powers."""
    sensitivity: float
    """The change in `mismatch` per relative change in the difference of the powers."""
    lower: Side
    higher: Side


def cross(rise: float, lower: Array, higher: Array, batch: int) -> Gap:
    """Bennett's acceptance ratio (1976, J. Comput. Phys. 22, 245), the optimal bridge.

        p = 1 / (1 + exp(c - rise * L)),    q = 1 - p
        log ratio = c + log(mean of p over `lower` / mean of q over `higher`)
        overlap = mean of p over `lower` + mean of q over `higher`

    `lower` and `higher` hold the log likelihoods L at two powers that differ by `rise`. The ratio
    holds for any c, and the best c is the log ratio less log(len(higher) / len(lower)).

    Weighted by p and by q, the two stones are samples of one and the same bridging density. The
    mismatch is the difference between their weighted means of p. That check is mevid's own.
    """
    centre = _pilot_log_ratio(rise, lower, higher) - np.log(len(higher) / len(lower))
    mean_p, square_p, of_lower = _side(-rise, lower, centre, batch)
    mean_q, square_q, of_higher = _side(rise, higher, -centre, batch)
    # Each side has averaged its own weight, and p + q = 1.
    mismatch = 1 - square_p / mean_p - square_q / mean_q
    # For small gaps p is linear in L, with the slope rise * p * q.
    variance = (square_p - mean_p**2 + square_q - mean_q**2) / 2
    sensitivity = variance / (square_p / mean_p * square_q / mean_q)
    of_higher = of_higher._replace(log_ratio=-of_higher.log_ratio)
    log_ratio = centre + np.log(mean_p / mean_q)
    return Gap(log_ratio, min(mean_p + mean_q, 1.0), mismatch, sensitivity, of_lower, of_higher)


def _pilot_log_ratio(rise: float, lower: Array, higher: Array) -> float:
    few_lower, few_higher = (rise * _thinned(stone) for stone in (lower, higher))
    if few_lower.max() < few_higher.min():
        # Without overlap the iteration would swing for ever.
        return float(few_lower.max() + few_higher.min()) / 2 if few_lower.max() > -np.inf else 0.0
    size = len(few_lower) * len(higher) / len(lower)
    pilot = bridge.estimate(few_higher, np.ones(len(few_higher)), size, few_lower).log_evidence
    return float(pilot if np.isfinite(pilot) else np.median(few_higher))


def _thinned(stone: Array) -> Array:
    # An odd stride does not fall into step with an even number of walkers.
    return stone[:: len(stone) // _PILOT_DRAWS | 1]


def _side(slope: float, stone: Array, shift: float, batch: int) -> tuple[float, float, Side]:
    """The means of w = 1 / (1 + exp(slope * L + shift)) and of its square, and their errors."""
    weight = slope * stone
    weight += shift
    np.exp(np.minimum(weight, _LARGEST_EXPONENT, out=weight), out=weight)
    weight += 1
    np.reciprocal(weight, out=weight)
    starts = np.arange(0, len(stone), batch)
    sums = np.add.reduceat(weight, starts)
    squares = np.add.reduceat(np.square(weight, out=weight), starts)
    total, shares = sums.sum(), np.diff(starts, append=len(stone)) / len(stone)
    mean, square = total / len(stone), squares.sum() / len(stone)
    of_mismatch = (sums * square / mean - squares) / total
    spread = np.sqrt(max(square / mean**2 - 1, 0))
    return mean, square, Side(sums / total - shares, of_mismatch, spread)
