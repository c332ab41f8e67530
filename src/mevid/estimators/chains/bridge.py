"""The evidence from posterior draws and new evaluations of the posterior, by bridge sampling."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.chains.autocorrelation import weighted_mean
from mevid.estimators.common.logspace import logsumexp
from mevid.support.arrays import Array

# Numerical: the iteration ends at a change in log Z below this, or after this many rounds.
_CONVERGED = 1e-10
_MOST_ROUNDS = 1000


class Result(NamedTuple):
    log_evidence: float
    variance_of_draws: float
    """The part of the variance of `log_evidence` that comes from the posterior's draws."""
    variance_of_points: float
    """The part that more evaluations would lower."""


def estimate(at_draws: Array, weight: Array, effective: float, at_points: Array) -> Result:
    """Meng and Wong's iteration for the optimal bridge (1996, Statistica Sinica 6, 831).

        Z = mean over points of l / (s l + (1 - s) Z)  /  mean over draws of 1 / (s l + (1 - s) Z)

    l is likelihood times prior over a normalised density h. `at_draws` holds log l at draws of the
    posterior, which have a `weight`, and `at_points` at independent draws of h. s is the
    posterior's share of all the draws, for which it counts its `effective` size. The variance of
    log Z is the sum of the relative variances of the two means (Fruehwirth-Schnatter 2004,
    Econometrics Journal 7, 143).
    """
    if not (np.isfinite(at_points).any() and np.isfinite(at_draws).any()):
        return Result(np.nan, np.nan, np.nan)
    log_odds = np.log(effective / len(at_points))
    log_evidence = float(logsumexp(at_points) - np.log(len(at_points)))
    for _ in range(_MOST_ROUNDS):
        of_points = 1 / (1 + np.exp(log_evidence - at_points - log_odds))
        of_draws = 1 / (1 + np.exp(at_draws - log_evidence + log_odds))
        change = np.log(of_points.mean() / np.average(of_draws, weights=weight)) - log_odds
        log_evidence += change
        if not abs(change) > _CONVERGED:
            break
    mean, variance = weighted_mean(of_draws, weight)
    relative = of_points.var(ddof=1) / of_points.mean() ** 2
    return Result(log_evidence, variance / mean**2, relative / len(at_points))
