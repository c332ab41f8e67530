"""Proposals can predict f only where they went, and few walkers may have stayed together."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common import polynomial
from mevid.estimators.modes import gaps
from mevid.model.runs import Runs
from mevid.support.arrays import Array

# Derived: this many draws from the prior miss a quarter of it once in a hundred times. The
# proposals of fewer walkers must show that they left less than that unvisited.
_WALKERS_THAT_SPREAD, _LEAST_VISITED_SHARE = 16, 0.75
# A convention: one stray proposal can have a huge weight, and shows no more than this share.
_MOST_FROM_ONE_POINT = 0.01


class _Sample(NamedTuple):
    position: Array
    f: Array
    log_weight: Array


def may_have_missed_mass(runs: Runs, beta: Array, error: Array) -> Array:
    """(run): whether another mode, or more than its error, could lie where no walker went."""
    are_few = runs["nreplica"][:, 0] < _WALKERS_THAT_SPREAD
    may_have = np.zeros(len(runs), bool)
    for run in np.flatnonzero(are_few).tolist() if "point_log_weight" in runs else ():
        is_point = np.isfinite(runs["point_f"][run])
        sample = _Sample(*(runs[f"point_{name}"][run, is_point] for name in _Sample._fields))
        box = np.array([runs.optional(name)[run] for name in ("range_min", "range_max")])
        is_explored = (
            _visited_share(sample, runs["refined_volume"][run]) >= _LEAST_VISITED_SHARE
            and not _share_in_gaps(sample, box, runs["step"][run], beta[run]) > error[run]
        )
        may_have[run] = not (is_explored or _is_linear_model(sample, box))
    return may_have


def _visited_share(sample: _Sample, volume: float) -> float:
    return float((np.exp(sample.log_weight) / volume).clip(max=_MOST_FROM_ONE_POINT).sum())


def _share_in_gaps(sample: _Sample, box: Array, step: Array, beta: float) -> float:
    """Without ranges, only the gaps between the points count."""
    if np.isnan(box).any():
        box = np.array([sample.position.min(axis=0), sample.position.max(axis=0)])
    points, log_weight = (sample.position - box[0]) / step, sample.log_weight - np.log(step).sum()
    return gaps.share_in_gaps(points, sample.f, log_weight, (box - box[0]) / step, beta)


def _is_linear_model(sample: _Sample, box: Array) -> bool:
    """Whether f is one quadratic at all proposals, so that it has no other minimum.

    They must reach the half of the prior that lies opposite to the lowest, where a mirror image
    would be.
    """
    f, points = sample.f, (sample.position - box.mean(axis=0)) / (box[1] - box[0])
    terms = polynomial.monomials(points, 2)
    if len(f) <= 2 * len(terms) or not (points @ points[0] < 0).any():
        return False
    misfit = polynomial.least_squares(terms, f - f[0]) @ terms - (f - f[0])
    return bool(np.abs(misfit).max() < polynomial.EXACT * np.ptp(f))
