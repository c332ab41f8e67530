"""Checking the scale of each parameter against the variances that a sampler's warm-up adapted.

Stan's inverse mass matrix estimates the variance of each unconstrained parameter. A parameter on
the wrong scale has a variance that is off by the square of the Jacobian. The test is mevid's own.
`points` is (draw, parameter), and `adapted` is (parameter).
"""

from typing import NamedTuple

import numpy as np

from mevid.support.arrays import Array

# Derived: Stan adds 0.005 / (n + 5) to a variance from n draws, so those below this say little.
_FLOOR = 1e-4
# A convention: the default warm-up finds a variance to about 12%. A ratio within the first of these
# agrees, and one past the last is no accident even for a short warm-up or heavy tails.
_AGREES, _DOUBTFUL, _DISAGREES = np.log(1.5), np.log(2), np.log(4)
# Derived: below this, taking a parameter in (0, 1) as bounded at 0 alone costs log Z less than it.
_SMALL_SHARE = 0.01


class _Distances(NamedTuple):
    """(parameter): |log| of the ratio of the variances, if the parameter is sampled so."""

    as_stored: Array
    as_logarithm: Array
    as_logit: Array


def contradict(points: Array, are_logarithms: Array, adapted: Array) -> bool:
    """Whether a variance is far from that on the chosen scale, or agrees with another instead."""
    distances = _distances(points, adapted)
    chosen = np.where(are_logarithms, distances.as_logarithm, distances.as_stored)
    is_outdone = (chosen > _DOUBTFUL) & (np.min(distances, axis=0) < _AGREES)
    return bool(((chosen > _DISAGREES) | is_outdone).any())


def are_unbounded(points: Array, adapted: Array) -> bool:
    """Whether every variance is that of the column itself, and surely not that of its logarithm."""
    as_stored, as_logarithm, _ = _distances(points, adapted)
    return bool(((as_stored < _AGREES) & (as_logarithm > _DISAGREES) & (adapted > _FLOOR)).all())


def likeliest_logarithms(points: Array, adapted: Array) -> Array | None:
    """Which columns are likelier to be bounded at 0 than not at all. None if one may be neither."""
    as_stored, as_logarithm, as_logit = _distances(points, adapted)
    may_be_share = (as_logit < _DOUBTFUL) & (points.mean(axis=0) > _SMALL_SHARE)
    fits = (np.minimum(as_stored, as_logarithm) < _DISAGREES) & ~may_be_share
    return as_logarithm < as_stored if fits.all() else None


def _distances(points: Array, adapted: Array) -> _Distances:
    low, high = points.min(axis=0), points.max(axis=0)

    def distance(values: Array, exists: Array | bool) -> Array:
        ratio = np.maximum(values.var(axis=0), _FLOOR) / np.maximum(adapted, _FLOOR)
        return np.where(exists, abs(np.log(ratio)), np.inf)

    with np.errstate(all="ignore"):
        return _Distances(
            distance(points, True),
            distance(np.log(abs(points)), (low > 0) | (high < 0)),
            distance(np.log(points / (1 - points)), (low > 0) & (high < 1)),
        )
