"""Single-run variance of log Z in sequential Monte Carlo.

Lee and Whiteley (2018), "Variance estimation in the particle filter", Biometrika 105, 609.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp, normalised
from mevid.support.arrays import Array


class Reweighted(NamedTuple):
    log_z_increment: Array
    variance: Array
    log_weights: Array
    """The new weights, not normalised."""


class FixedLag(NamedTuple):
    """Arrays are (lag), for every lag from 0 to the number of resampling events."""

    variance_fixed_lag: Array
    traced_resampling_events: Array
    distinct_ancestors: Array
    family_ess: Array


def reweight(log_weights: Array, log_increments: Array) -> Reweighted:
    """One weighting step of SMC, with the variance that it adds to log Z.

        m = sum_i W[i] r[i]
        log_z_increment = log m
        variance = sum_i W[i]^2 (r[i] - m)^2 / m^2

    W are the normalised weights, and r = exp(`log_increments`). This is the delta-method variance
    of self-normalised importance sampling, which takes the particles as independent. As W r / m is
    the new normalised weight, it is computed as the squared distance that the weights move.
    The arguments are (..., particle).
    """
    updated = log_weights + log_increments
    with np.errstate(invalid="ignore"):
        moved = normalised(updated) - normalised(log_weights)
        increment = logsumexp(updated) - logsumexp(log_weights)
    return Reweighted(increment, np.vecdot(moved, moved), updated)


def family_ess(families: Array, weights: Array) -> Array:
    """The effective number of families: 1 / sum_a (sum of weights[i] with families[i] = a)^2.

    Both arrays are (..., particle). `families` holds each one's ancestor, and `weights` sums to 1.
    """
    populations, most = families[..., 0].size, families.max() + 1
    cells = families.reshape(populations, -1) + most * np.arange(populations)[:, None]
    shares = np.bincount(cells.ravel(), weights.ravel(), populations * most)
    return np.asarray(1 / np.square(shares).reshape(*families.shape[:-1], most).sum(axis=-1))


def lee_whiteley(ess: Array, particles: Array | int, resamplings: Array) -> Array:
    """The relative variance V of the estimate of Z, which for small V is the variance of log Z.

        V = 1 - (N / (N - 1))^(resamplings + 1) * (1 - 1 / ess)

    N is `particles`, `ess` is from `family_ess`, and the arguments broadcast. With equal weights
    and time-zero families this is Lee and Whiteley's estimate: for a constant N and multinomial
    resampling, Z^2 V is unbiased for Var(Z). V can be negative, and is never above 1.
    """
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        log_growth = (resamplings + 1) * -np.log1p(-1 / np.asarray(particles))
        return np.asarray(-np.expm1(log_growth + np.log(np.maximum(1 - 1 / ess, 0))))


def fixed_lag(parents: Sequence[Array], weights: Array) -> FixedLag:
    """`lee_whiteley` with the families of `lag` resampling events ago, for every lag.

        V[lag] = 1 - (N / (N - 1))^(lag + 1) * (1 - 1 / ess[lag])

    `parents` holds, for each event in order, every particle's index in the population before it.
    Those arrays and the normalised final `weights` are (particle). Cutting the genealogy short
    follows Olsson and Douc (2019), Bernoulli 25, 1504. It keeps more families, but leaves out the
    variance from earlier steps.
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
