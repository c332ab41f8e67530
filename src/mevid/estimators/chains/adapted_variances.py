"""Checking the scale of each parameter against the variances that a sampler's warm-up adapted.

Stan's inverse mass matrix estimates the variance of each unconstrained parameter. A parameter on
the wrong scale has a variance that is off by the square of the Jacobian. The test is mevid's own.
`points` is (draw, parameter), and `adapted` is (parameter).
"""

import numpy as np

from mevid.support.arrays import Array

# Derived: Stan adds 0.005 / (n + 5) to a variance from n draws, so those below this say little.
_FLOOR = 1e-4
# A convention: the default warm-up finds a variance to about 12%. A ratio within the first of these
# agrees, and one past the last is no accident even for a short warm-up or heavy tails.
_AGREES, _DOUBTFUL, _DISAGREES = np.log(1.5), np.log(2), np.log(4)


def contradict(points: Array, are_logarithms: Array, adapted: Array) -> bool:
    """Whether a variance is far from that on the chosen scale, or agrees with the other instead."""
    as_stored, as_logarithm = _distances(points, adapted)
    chosen = np.where(are_logarithms, as_logarithm, as_stored)
    other = np.where(are_logarithms, as_stored, as_logarithm)
    return bool(((chosen > _DISAGREES) | ((chosen > _DOUBTFUL) & (other < _AGREES))).any())


def are_unbounded(points: Array, adapted: Array) -> bool:
    """Whether every variance is that of the column itself, and surely not that of its logarithm."""
    as_stored, as_logarithm = _distances(points, adapted)
    return bool(((as_stored < _AGREES) & (as_logarithm > _DISAGREES) & (adapted > _FLOOR)).all())


def likeliest_logarithms(points: Array, adapted: Array) -> Array | None:
    """Which columns are likelier to be bounded at 0 than not at all. None if one is neither."""
    as_stored, as_logarithm = _distances(points, adapted)
    fits = np.minimum(as_stored, as_logarithm) < _DISAGREES
    return as_logarithm < as_stored if fits.all() else None


def _distances(points: Array, adapted: Array) -> tuple[Array, Array]:
    has_one_sign = (points.min(axis=0) > 0) | (points.max(axis=0) < 0)
    logarithms = np.log(abs(np.where(has_one_sign, points, 1)))
    as_logarithm = np.where(has_one_sign, _distance(logarithms.var(axis=0), adapted), np.inf)
    return _distance(points.var(axis=0), adapted), as_logarithm


def _distance(variance: Array, adapted: Array) -> Array:
    return np.asarray(abs(np.log(np.maximum(variance, _FLOOR) / np.maximum(adapted, _FLOOR))))
