"""Grouping points by the local minimum of f that they lie around."""

import numpy as np

from mevid.estimators.common.points import squared_distances
from mevid.support.arrays import Array

# Numerical: all distances between this many points are held at once.
_POINTS_TO_GROUP = 800
_IS_LOWER = np.tri(_POINTS_TO_GROUP, k=-1, dtype=bool)
# A convention: a local minimum is lower than its 16 + 2 d nearest neighbours, which leaves room
# for one on each side in every parameter.
_NEIGHBOURS = 16
_NEIGHBOURS_PER_DIMENSION = 2


def basin_of_each(points: Array) -> Array:
    """Number each point's basin, the deepest first. `points` is (point, parameter), by rising f.

    Each point is linked to the nearest lower one, and the links end at the local minima. This is
    quick shift (Vedaldi and Soatto 2008, ECCV), with -f in place of a density estimate. Ending a
    link by a count of neighbours, and not by its length, is mevid's own rule.
    """
    some = points[:: 1 + len(points) // _POINTS_TO_GROUP]
    distance = squared_distances(some, some)
    link = np.where(_IS_LOWER[: len(some), : len(some)], distance, np.inf).argmin(axis=1)
    length = distance[np.arange(len(some)), link]
    length[0] = np.inf
    nearer = (distance < length[:, None]).sum(axis=1, dtype=np.int16)
    neighbours = _NEIGHBOURS + _NEIGHBOURS_PER_DIMENSION * points.shape[1]
    minima = np.flatnonzero(nearer >= min(neighbours, len(some)))
    if len(minima) < 2:
        return np.zeros(len(points), int)
    link[minima] = minima
    for _ in range(len(some).bit_length()):
        link = link[link]
    nearest = squared_distances(points, some).argmin(axis=1)
    return np.asarray(np.searchsorted(minima, link)[nearest])
