"""A test of whether new points were drawn evenly from the prior inside their contour.

If they were, a new point is as likely as any other live point to be the next to die, and its rank
among them is uniform (Fowlie, Handley and Su 2020, MNRAS 497, 5256).
"""

import math

import numpy as np

from mevid.support.arrays import Array

# Numerical: the terms of Kolmogorov's series that matter, wherever its sum is not 1.
_TERMS, _LEAST_STATISTIC = np.arange(1, 21), 0.3


def p_value_of_ranks(rank: Array, live: Array) -> float:
    """Each rank is one of 0, 1, ..., live - 1."""
    return _p_value(rank / live, (rank + 1) / live)


def p_value_of_births(log_likelihood: Array, birth: Array, live: Array) -> float:
    """Tests how long each point lived, which tells as much as its rank and is quicker to find.

    A point outlives the death i with the probability 1 - 1 / live[i]. The product of these, from
    its birth to its own death, is then uniform.
    """
    log_survival = np.append(0, np.log1p(-1 / np.maximum(live, 1 + 1e-9)).cumsum())
    at_birth = log_survival[log_likelihood.searchsorted(birth, "right")]
    before, after = (
        np.exp(log_survival[log_likelihood.searchsorted(log_likelihood, side)] - at_birth)
        for side in ("left", "right")
    )
    is_possible = log_likelihood > -np.inf
    return _p_value(after[is_possible], before[is_possible])


def _p_value(lower: Array, upper: Array) -> float:
    """The Kolmogorov-Smirnov test that numbers, each known to lie in an interval, are uniform.

    Importing scipy's would take longer than reading most runs does.
    """
    if not len(lower):
        return math.nan
    numbers = np.sort(np.random.default_rng(0).uniform(0, 1, len(lower)) * (upper - lower) + lower)
    distance = np.abs(numbers - (np.arange(len(numbers)) + 0.5) / len(numbers)).max()
    statistic = max(math.sqrt(len(numbers)) * (distance + 0.5 / len(numbers)), _LEAST_STATISTIC)
    return float(2 * ((-1.0) ** (_TERMS - 1) * np.exp(-2 * (_TERMS * statistic) ** 2)).sum())
