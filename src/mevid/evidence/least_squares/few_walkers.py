"""Proposals can predict f only where they went, and few walkers may have stayed together."""

import numpy as np

from mevid.estimators.common import polynomial
from mevid.estimators.common.region import Region
from mevid.estimators.modes.gaps import Sample, share_in_gaps
from mevid.evidence.least_squares.region import stated_region
from mevid.model.runs import Runs
from mevid.support.arrays import Array

# Derived: this many draws from the prior miss a quarter of it once in a hundred times. The
# proposals of fewer walkers must show that they left less than that unvisited.
_WALKERS_THAT_SPREAD, _LEAST_VISITED_SHARE = 16, 0.75
# A convention: one stray proposal can have a huge weight, and shows no more than this share.
_MOST_FROM_ONE_POINT = 0.01


def may_have_missed_mass(runs: Runs, beta: Array, error: Array) -> Array:
    """(run): whether another mode, or more than its error, could lie where no walker went."""
    are_few = runs["nreplica"][:, 0] < _WALKERS_THAT_SPREAD
    may_have = np.zeros(len(runs), bool)
    if not (are_few.any() and "point_log_weight" in runs):
        return may_have
    stated = stated_region(runs)
    for run in np.flatnonzero(are_few).tolist():
        is_point = np.isfinite(runs["point_f"][run])
        sample = Sample(*(runs[f"point_{name}"][run, is_point] for name in Sample._fields))
        if _visited_share(sample, runs["refined_volume"][run]) >= _LEAST_VISITED_SHARE:
            # Without settings, only the gaps between the points count.
            region = stated or Region.box(sample.position.min(axis=0), sample.position.max(axis=0))
            if not share_in_gaps(sample, region, runs["step"][run], beta[run]) > error[run]:
                continue
        may_have[run] = not (stated and _is_linear_model(sample, stated))
    return may_have


def _visited_share(sample: Sample, volume: float) -> float:
    return float((np.exp(sample.log_weight) / volume).clip(max=_MOST_FROM_ONE_POINT).sum())


def _is_linear_model(sample: Sample, region: Region) -> bool:
    """Whether f is one quadratic at all proposals, so that it has no other minimum.

    They must reach the half of the prior that lies opposite to the lowest, where a mirror image
    would be.
    """
    f, lower, upper = sample.f, region.lower, region.upper
    points = (sample.position - (lower + upper) / 2) / (upper - lower)
    terms = polynomial.monomials(points, 2)
    if len(f) <= 2 * len(terms) or not (points @ points[0] < 0).any():
        return False
    misfit = polynomial.least_squares(terms, f - f[0]) @ terms - (f - f[0])
    return bool(np.abs(misfit).max() < polynomial.EXACT * np.ptp(f))
