"""Proposals can predict f only where they went, and few walkers may have stayed together."""

import numpy as np

from mevid.estimators.common import polynomial
from mevid.model.runs import Runs
from mevid.support.arrays import Array

# Derived: this many draws from the prior miss a quarter of it once in a hundred times. The
# proposals of fewer walkers must show that they left less than that unvisited.
_WALKERS_THAT_SPREAD, _LEAST_VISITED_SHARE = 16, 0.75
# A convention: one stray proposal can have a huge weight, and shows no more than this share.
_MOST_FROM_ONE_POINT = 0.01
# Numerical: a misfit below this share of the range of f is rounding.
_EXACT = 1e-7


def left_prior_unvisited(runs: Runs) -> Array:
    """(run): whether another mode could lie where its walkers never went."""
    are_few = runs["nreplica"][:, 0] < _WALKERS_THAT_SPREAD
    if not (are_few.any() and "point_log_weight" in runs):
        return np.zeros(len(runs), bool)
    shares = np.exp(runs["point_log_weight"]) / runs["refined_volume"][:, None]
    visited = np.nansum(shares.clip(max=_MOST_FROM_ONE_POINT), axis=1)
    left = np.asarray(are_few & (visited < _LEAST_VISITED_SHARE))
    for run in np.flatnonzero(left).tolist():
        left[run] = not _is_linear_model(runs, run)
    return left


def _is_linear_model(runs: Runs, run: int) -> bool:
    """Whether f is one quadratic at all proposals, so that it has no other minimum.

    They must reach the half of the prior that lies opposite to the lowest, where a mirror image
    would be.
    """
    is_point = np.isfinite(runs["point_f"][run])
    lower, upper = (runs.optional(name)[run] for name in ("range_min", "range_max"))
    f, points = runs["point_f"][run, is_point], runs["point_position"][run, is_point]
    points = (points - (lower + upper) / 2) / (upper - lower)
    terms = polynomial.monomials(points, 2)
    if len(f) <= 2 * len(terms) or not (points @ points[0] < 0).any():
        return False
    misfit = polynomial.least_squares(terms, f - f[0]) @ terms - (f - f[0])
    return bool(np.abs(misfit).max() < _EXACT * np.ptp(f))
