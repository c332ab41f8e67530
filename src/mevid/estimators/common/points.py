"""Which points are near each other, and which are the same. Points are (point, parameter)."""

import numpy as np

from mevid.support.arrays import Array

# Numerical: 2^64 over the golden ratio, the usual multiplier for hashing.
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def squared_distances(points: Array, others: Array) -> Array:
    """(point, other): |x|^2 - 2 x y + |y|^2, as one matrix product."""
    left, right = distance_factors(points, others)
    return np.asarray(left @ right)


def distance_factors(points: Array, others: Array) -> tuple[Array, Array]:
    """The two matrices whose product is `squared_distances`."""
    left = np.column_stack(
        [-2 * points, np.einsum("ij,ij->i", points, points), np.ones(len(points))]
    )
    right = np.vstack([others.T, np.ones(len(others)), np.einsum("ij,ij->i", others, others)])
    return left, np.ascontiguousarray(right)


def point_hashes(points: Array) -> Array:
    """A 53-bit hash of each row of (point, parameter), which is exact as a float.

    Equal points get equal numbers, and different points almost never do.
    """
    key = np.zeros(len(points), np.uint64)
    for bits in np.ascontiguousarray(points.T + 0.0).view(np.uint64):
        key = (key ^ bits ^ (bits >> np.uint64(32))) * _HASH_MULTIPLIER
        key ^= key >> np.uint64(29)
    return (key >> np.uint64(11)).astype(float)


def has_moved(points: Array) -> Array:
    """Whether each point differs from the one before it. The first counts as a move."""
    return np.append(True, np.diff(points, axis=0).any(axis=1))
