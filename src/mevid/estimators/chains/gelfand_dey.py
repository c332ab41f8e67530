"""Gelfand and Dey's (1994) identity: 1 / Z = <reference / (likelihood * prior)>."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.chains import autocorrelation, reference_density
from mevid.estimators.common import pareto
from mevid.support.arrays import Array

_SIGNIFICANT = 3.5
_EVEN_ENOUGH = 0.2


class Result(NamedTuple):
    log_evidence: float
    noise: float
    bias: float
    is_dominated: bool
    """Whether a heavy tail of a few draws carries the mean."""
    effective: float
    """The effective number of draws in the slowest parameter."""


def estimate(points: Array, log_posterior: Array, weight: Array) -> Result:
    """Fit the reference on one contiguous half of the chain, evaluate it on the other, and swap.

    `points` is (draw, parameter), and `log_posterior` must hold a normalised prior over them.
    Raises LinAlgError if the parameters do not vary independently.
    """
    rng = np.random.default_rng(len(points))
    effective = min(
        autocorrelation.effective_size(autocorrelation.ranks(column), weight) for column in points.T
    )
    halves = slice(len(points) // 2), slice(len(points) // 2, None)
    log_ratio, inner_factor, mass_variance = np.empty(len(points)), np.empty(len(points)), 0.0
    for fitted, held_out in (halves, halves[::-1]):
        density = reference_density.fit(
            points[fitted], log_posterior[fitted], weight[fitted], effective / 2, rng
        )
        mass = density.mass(int(np.clip(10 * effective, 30_000, 2e6)), rng)
        log_density, is_inner = density.log_density(points[held_out])
        log_ratio[held_out] = log_density - np.log(mass.total) - log_posterior[held_out]
        inner_factor[held_out] = is_inner / mass.inner_share
        mass_variance += mass.variance / 4
    top = log_ratio.max()
    if not np.isfinite(top):
        return Result(np.nan, np.nan, np.nan, True, effective)
    ratio = np.exp(log_ratio - top)

    # Where the reference spills over a curved boundary, its inner half gives another answer.
    gap, gap_variance = autocorrelation.weighted_mean(ratio * (inner_factor - 1), weight)
    spills = gap > _SIGNIFICANT * np.sqrt(1.2 * gap_variance)
    ratio = ratio * inner_factor if spills else ratio
    mean, variance = autocorrelation.weighted_mean(ratio, weight)
    first, second = (np.average(ratio[half], weights=weight[half]) / mean for half in halves)
    # Each half's reference carries that half's accidents, so the halves' errors are correlated.
    noise = np.sqrt(max(1.5 * variance / mean**2, (first - second) ** 2 / 8) + mass_variance)

    distinct = log_ratio[np.append(True, np.diff(log_ratio) != 0)]
    tail = pareto.largest(distinct, int(min(len(distinct) / 5, 3 * np.sqrt(len(distinct)))))
    is_uneven = mean**2 / np.average(ratio**2, weights=weight) < _EVEN_ENOUGH
    # With this many draws the reference fits well, unless a parameter is missing.
    is_noisy = (
        effective > 100 * points.shape[1] ** 2 and log_ratio[np.isfinite(log_ratio)].var() > 0.4
    )
    is_dominated = bool(
        (is_uneven or is_noisy)
        and pareto.tail_index(tail) > (0.5 if is_noisy else pareto.TOO_HEAVY)
    )
    return Result(-(np.log(mean) + top), noise, spills * gap / mean / 2, is_dominated, effective)
