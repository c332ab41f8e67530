"""Single-run variance of log Z in sequential Monte Carlo.

Lee and Whiteley (2018), "Variance estimation in the particle filter", Biometrika 105, 609.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp, normalised
from mevid.support.arrays import Array


class Reweighted(NamedTuple):
    log_z_increment: float
    variance: float
    log_weights: Array


class FixedLag(NamedTuple):
    """For every lag from 0 to the number of resampling events."""

    variance_fixed_lag: Array
    traced_resampling_events: Array
    distinct_ancestors: Array
    family_ess: Array


def reweight(log_weights: Array, log_increments: Array) -> Reweighted:
    """One weighting step, with its incremental variance: the sum of W^2 (r - m)^2 / m^2.

    W are the normalised weights, r the incremental weights and m their weighted mean. As W r / m
    is the new normalised weight, this is the squared distance that the weights move.
    """
    updated = log_weights + log_increments
    with np.errstate(invalid="ignore"):
        moved = normalised(updated) - normalised(log_weights)
        increment = logsumexp(updated) - logsumexp(log_weights)
    return Reweighted(float(increment), float(moved @ moved), updated)


def family_ess(families: Array, weights: Array) -> float:
    """1 / sum of squared family weights, for normalised weights and each particle's ancestor."""
    return float(1 / np.square(np.bincount(families, weights)).sum())


def lee_whiteley(ess: Array, particles: Array | int, resamplings: Array) -> Array:
    """1 - (N / (N - 1))^(resamplings + 1) (1 - 1 / family ESS), which can be negative.

    With equal weights and time-zero families, this is Lee and Whiteley's estimate.
    """
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        log_growth = (resamplings + 1) * -np.log1p(-1 / np.asarray(particles))
        return np.asarray(-np.expm1(log_growth + np.log(np.maximum(1 - 1 / ess, 0))))


def fixed_lag(parents: Sequence[Array], weights: Array) -> FixedLag:
    """Lee-Whiteley with the families of `lag` resampling events ago.

    `parents` holds, for each event in order, every particle's index in the population before it.
    """
    ancestors = np.arange(len(weights))
    distinct, ess = [len(weights)], [family_ess(ancestors, weights)]
    for event in reversed(parents):
        ancestors = event[ancestors]
        distinct.append(int(np.count_nonzero(np.bincount(ancestors))))
        ess.append(family_ess(ancestors, weights))
    traced = np.arange(len(ess))
    variance = lee_whiteley(np.array(ess), len(weights), traced)
    return FixedLag(variance, traced, np.array(distinct), np.array(ess))


def population_obstacle(particles: Array) -> str:
    """Why neither Lee-Whiteley estimate applies to populations of these sizes, or ''."""
    if particles.min() != particles.max():
        return "it needs a constant particle count, and the population varies"
    return "it needs at least two particles, and the run has one" if particles[0] < 2 else ""


def skipping_obstacle(resamplings: Array) -> str:
    """Why the full estimate does not apply, given the count of events by each step, or ''."""
    if (np.diff(resamplings) == 1).all():
        return ""
    return "it needs resampling at every iteration, and some were skipped"
