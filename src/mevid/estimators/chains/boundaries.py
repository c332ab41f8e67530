"""The flat boundaries of a posterior's support, as far as its draws reveal them."""

from itertools import combinations

import numpy as np

from mevid.support.arrays import Array

# A convention: by chance about 1 / effective of the mass lies past the furthest draw. A direction
# has a boundary if the mixture puts this many times as much there, or more than this share.
_SPILL_OVER_CHANCE = 4
_MOST_SPILL = 0.01
# Numerical: these bound the time and the memory. The directions grow as 2 d^2.
_MOST_DIMENSIONS_FOR_PAIRS = 24
_MOST_POINTS = 200_000
_POINTS_AT_ONCE = 4096


def find(points: Array, drawn: Array, effective: float) -> tuple[Array, Array]:
    """Normals (boundary, parameter) and extents (boundary), with normals @ x <= extent inside.

    `points` are the posterior's draws, with `effective` as their effective sample size, and `drawn`
    come from the mixture that was fitted to them. Both are (draw, parameter).

    Each extent is the furthest draw's. Single parameters are always bounded. Differences and sums
    of two, and the sum of all, are bounded where `drawn` spills well past the draws, as it does for
    ordered parameters and for shares. The rule is mevid's own.
    """
    dimension = points.shape[1]
    singles = np.eye(dimension)
    pairs = list(combinations(singles, 2)) if dimension <= _MOST_DIMENSIONS_FOR_PAIRS else []
    sums = [*(a - b for a, b in pairs), *(a + b for a, b in pairs), singles.sum(axis=0)]
    directions = np.concatenate([singles, -singles, sums, np.negative(sums)])
    points = points[:: 1 + len(points) // _MOST_POINTS]
    extent = np.max([(directions @ some.T).max(axis=1) for some in _pieces(points)], axis=0)
    spill = sum(
        (directions @ some.T > extent[:, None]).sum(axis=1) for some in _pieces(drawn)
    ) / len(drawn)
    is_single = np.arange(len(directions)) < 2 * dimension
    is_boundary = is_single | (spill > min(_SPILL_OVER_CHANCE / effective, _MOST_SPILL))
    return directions[is_boundary], extent[is_boundary]


def _pieces(points: Array) -> list[Array]:
    return np.array_split(points, 1 + len(points) // _POINTS_AT_ONCE)
