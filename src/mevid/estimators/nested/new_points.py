"""Tests of whether new points were drawn evenly and afresh from the prior inside their contour.

Each gives a score, which is standard normal if they were, or NaN if it cannot tell.
"""

import math

import numpy as np

from mevid.estimators.common.points import squared_distances
from mevid.estimators.fit import summaries
from mevid.support.arrays import Array

# Derived: the variance of log(t) - t, where t is exponential.
_MORAN_VARIANCE = math.pi**2 / 6 - 1
# A convention: after so many deaths for each live point, 14% of those points are still alive, so
# that two looks at them are nearly independent.
_GENERATIONS_APART = 2
# Numerical: these bound the time that the distances take.
_MOST_LOOKS, _MOST_POINTS, _MOST_PRODUCTS = 32, 256, 2e8
# Numerical: a direction with less than this share of the largest spread is only rounding.
_FLAT = 1e-6


def score_of_ranks(rank: Array, live: Array) -> float:
    """A new point's rank among the live ones is uniform on 0, 1, ..., live - 1.

    This is the test of Buchner (2023, Statistics Surveys 17, 169).
    """
    variance = ((1 - live**-2.0) / 12).sum()
    return float(((rank + 0.5) / live - 0.5).sum() / math.sqrt(variance)) if variance else math.nan


def score_of_lifetimes(log_likelihood: Array, birth: Array, live: Array) -> float:
    """The same test, for a run that gives births. Lifetimes are quicker to find than ranks.

    A point outlives the death i with the probability 1 - 1 / live[i], whatever its age. Minus the
    log of the product of these, from its birth to its own death, is therefore exponential, which
    Moran's (1951) statistic tests: the mean of the logs, less the log of the mean.
    """
    log_survival = np.append(0, np.log1p(-1 / np.maximum(live, 1 + 1e-9)).cumsum())
    values, birth = (one[log_likelihood > -np.inf] for one in (log_likelihood, birth))
    at_birth = log_survival[log_likelihood.searchsorted(birth, "right")]
    before, after = (
        np.exp(log_survival[log_likelihood.searchsorted(values, side)] - at_birth)
        for side in ("left", "right")
    )
    # Deaths are discrete, so the moment of each is spread over its step.
    survival = after + np.random.default_rng(0).random(len(values)) * (before - after)
    lifetimes = -np.log(survival.clip(min=np.finfo(float).tiny))
    statistic = np.log(lifetimes).mean() - np.log(lifetimes.mean()) + np.euler_gamma
    return float(statistic * math.sqrt(len(values) / _MORAN_VARIANCE))


def score_of_kinship(log_likelihood: Array, birth: Array, live: Array, sample: Array) -> float:
    """Whether young points lie nearer to another live point than old ones do.

    Sound live points are spread alike whatever their age, in a contour of any shape. A walk that is
    too short leaves a new point beside the one that it started from, which later dies. The score
    sums Spearman's correlation of age and distance over several moments. It is mevid's own.
    """
    generations = np.cumsum(1 / live)
    moments = generations.searchsorted(np.arange(1, generations[-1], _GENERATIONS_APART))
    moments = moments[live[moments] > 2 * sample.shape[1]]
    products = _MOST_POINTS * live.max() * max(sample.shape[1], 1)
    looks = min(_MOST_LOOKS, math.ceil(_MOST_PRODUCTS / products))
    total = variance = 0.0
    for moment in moments[:: math.ceil(len(moments) / looks) or 1]:
        alive = moment + np.flatnonzero(birth[moment:] < log_likelihood[moment])
        alive = alive[np.isfinite(sample[alive]).all(axis=1)]
        if len(alive) > 2 and (spread := _whitened(sample[alive])).size:
            chosen = np.arange(len(alive))[:: math.ceil(len(alive) / _MOST_POINTS)]
            age, distance = _ranks(-birth[alive[chosen]]), _ranks(_nearest(spread, chosen))
            total += age @ distance
            variance += (age @ age) * (distance @ distance) / (len(chosen) - 1)
    return total / math.sqrt(variance) if variance else math.nan


def _whitened(points: Array) -> Array:
    varying = points[:, np.ptp(points, axis=0) > 0]
    standard = summaries.standardised(varying, np.full(len(points), 1 / len(points)))
    directions, spreads, _ = np.linalg.svd(standard, full_matrices=False)
    return np.asarray(directions[:, spreads > _FLAT * spreads.max(initial=0)])


def _nearest(points: Array, chosen: Array) -> Array:
    """The squared distance from each chosen point to the nearest other."""
    distances = squared_distances(points[chosen], points)
    distances[np.arange(len(chosen)), chosen] = np.inf
    return np.asarray(distances.min(axis=1))


def _ranks(values: Array) -> Array:
    """Centred on 0. Equal values share their rank."""
    ordered = np.sort(values)
    ranks = ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right")
    return np.asarray((ranks - ranks.mean()) / len(values))
