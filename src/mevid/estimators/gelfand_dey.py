"""Gelfand and Dey's (1994) identity: 1 / Z = <target / (likelihood * prior)> over the posterior."""

from typing import NamedTuple

import numpy as np

from mevid.estimators import pareto, series, target
from mevid.run import Array


class Result(NamedTuple):
    log_evidence: float
    noise: float
    bias: float
    pareto_k: float
    effective: float
    """The effective number of draws in the slowest parameter."""


def estimate(points: Array, log_posterior: Array, weight: Array) -> Result:
    """Fit the target on one contiguous half of the chain, evaluate it on the other, and swap.

    `points` is (draw, parameter), and `log_posterior` must hold a normalised prior over them.
    Raises LinAlgError if the parameters do not vary independently.
    """
    rng = np.random.default_rng(len(points))
    effective = min(series.effective_size(column, weight) for column in points.T)
    halves = slice(len(points) // 2), slice(len(points) // 2, None)
    log_ratio, mass_variance = np.empty(len(points)), 0.0
    for fitted, held_out in (halves, halves[::-1]):
        density = target.fit(
            points[fitted], log_posterior[fitted], weight[fitted], effective / 2, rng
        )
        density = density.normalised(int(np.clip(10 * effective, 30_000, 2e6)), rng)
        log_ratio[held_out] = density.log_density(points[held_out]) - log_posterior[held_out]
        mass_variance += density.mass_variance / 4
    top = log_ratio.max()
    if not np.isfinite(top):
        return Result(np.nan, np.nan, np.nan, np.inf, effective)
    ratio = np.exp(log_ratio - top)
    mean, variance = series.weighted_mean(ratio, weight)
    first, second = (np.average(ratio[half], weights=weight[half]) / mean for half in halves)
    # Each half's target carries that half's accidents, so the halves' errors are correlated.
    noise = np.sqrt(max(1.5 * variance / mean**2, (first - second) ** 2 / 8) + mass_variance)

    distinct = log_ratio[np.append(True, np.diff(log_ratio) != 0)]
    tail = pareto.largest(distinct, int(min(len(distinct) / 5, 3 * np.sqrt(len(distinct)))))
    # A tail that stays near the mean does no harm, whatever its shape.
    pareto_k = pareto.tail_index(tail) if mean < 0.1 else 0.0
    return Result(-(np.log(mean) + top), noise, 0.0, pareto_k, effective)
