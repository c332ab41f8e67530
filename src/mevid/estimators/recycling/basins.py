"""Grouping points by the local minimum of f that they lie around."""

import numpy as np

from mevid.estimators.common.points import distance_factors, squared_distances
from mevid.support.arrays import Array

# A bound on the time, which goes as the square of the number of points.
_POINTS_TO_GROUP = 800
# Numerical: the distances from this many points fit in the processor's cache. A byte counts them.
_TILE = 96
_INF_UNLESS_LOWER = np.where(np.tri(_TILE, k=-1), 0, np.inf)
# A convention: a local minimum is lower than its 16 + 2 d nearest neighbours, which leaves room
# for one on each side in every parameter.
_NEIGHBOURS = 16
_NEIGHBOURS_PER_DIMENSION = 2


def neighbour_count(dimension: int) -> int:
    return _NEIGHBOURS + _NEIGHBOURS_PER_DIMENSION * dimension


def basin_of_each(points: Array, most_linked: int = _POINTS_TO_GROUP) -> Array:
    """Number each point's basin, the deepest first. `points` is (point, parameter), by rising f.

    Each point is linked to the nearest lower one, and the links end at the local minima. This is
    quick shift (Vedaldi and Soatto 2008, ECCV), with -f in place of a density estimate. Ending a
    link by a count of neighbours, and not by its length, is mevid's own rule.
    """
    some = points[:: 1 + len(points) // most_linked]
    link, nearer = _nearest_lower(some)
    minima = np.flatnonzero(nearer >= min(neighbour_count(points.shape[1]), len(some)))
    if len(minima) < 2:
        return np.zeros(len(points), int)
    link[minima] = minima
    for _ in range(len(some).bit_length()):
        link = link[link]
    nearest = squared_distances(points, some).argmin(axis=1)
    return np.asarray(np.searchsorted(minima, link)[nearest])


def _nearest_lower(points: Array) -> tuple[Array, Array]:
    """For each point, the nearest of those before it, and how many of all are nearer than that."""
    left, right = distance_factors(points, points)
    link, length = np.empty(len(points), int), np.empty(len(points))
    nearer = np.ones(len(points), int)
    # Each pair is measured once, in the row of its later point. Only later ones can be nearer.
    for start in range(0, len(points), _TILE):
        stop = min(start + _TILE, len(points))
        count, tile = stop - start, slice(start, stop)
        to_lower = left[tile] @ right[:, :stop]
        to_lower[:, tile] += _INF_UNLESS_LOWER[:count, :count]
        link[tile] = to_lower.argmin(axis=1)
        length[tile] = to_lower[np.arange(count), link[tile]]
        nearer[:stop] += (to_lower < length[:stop]).view(np.uint8).sum(axis=0, dtype=np.uint8)
    return link, nearer
