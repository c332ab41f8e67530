"""The evidence of a run, and its error."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array


class Integral(NamedTuple):
    log_z: float
    error: float
    shares: Array
    """Each point's part of Z, which is its weight in the posterior."""
    log_masses: Array
    """The prior mass that each point stands for."""


def log_mass_inside(live: Array) -> Array:
    """log X[i], the prior mass above each point's likelihood: X[i] = X[i-1] n[i] / (n[i] + 1)."""
    return np.asarray(-np.log1p(1 / live).cumsum())


def log_masses(live: Array) -> Array:
    """The trapezoid rule gives each point the mass (X[i-1] - X[i+1]) / 2. X ends at 0."""
    kept = live / (live + 1)
    before = log_mass_inside(live) - np.log(kept)
    return np.asarray(before + np.log((1 - kept * np.append(kept[1:], 0)) / 2))


def integrate(log_likelihood: Array, live: Array) -> Integral:
    """Z = sum_i L[i] mass[i], with the error that the unknown shrinkages give.

    The true X[i] / X[i-1] is Beta(n[i], 1), so its logarithm has the variance 1 / n[i]^2. Raising
    it scales the mass of all later points, at the cost of point i's. By the delta method,

        var log Z = sum_i ((sum_{j>i} L[j] mass[j] - L[i] X[i]) / Z)^2 / n[i]^2

    which is what drawing the shrinkages many times gives, with no random numbers.
    """
    masses = log_masses(live)
    terms = log_likelihood + masses
    log_z = float(logsumexp(terms))
    shares = np.exp(terms - log_z)
    later = 1 - shares.cumsum()
    slopes = later - np.exp(log_likelihood + log_mass_inside(live) - log_z)
    return Integral(log_z, float(np.linalg.norm(slopes / live)), shares, masses)


def information(log_likelihood: Array, integral: Integral) -> float:
    """H = <log L> - log Z, the nats by which the posterior is narrower than the prior."""
    counts = integral.shares > 0
    return float(integral.shares[counts] @ (log_likelihood[counts] - integral.log_z))
