"""The boundaries of a posterior's support, as far as its draws reveal them."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from mevid.estimators.chains.quadric import Quadric
from mevid.support.arrays import Array

# A convention: by chance about 1 / effective of the mass lies past the furthest draw, and log n
# times as much in the worst of n directions. A boundary must exceed that by this over `effective`.
_SPILL_OVER_CHANCE = 2
# A convention: this share is enough however few the draws are. But each false boundary wastes
# draws, so it grows in proportion past this many directions.
_AMPLE_SPILL, _FEW_DIRECTIONS = 0.01, 50
# Numerical: these bound the time and the memory. The directions grow as 2 d^2.
_MOST_DIMENSIONS_FOR_PAIRS = 24
_POINTS_AT_ONCE = 4096


class Boundaries(NamedTuple):
    """The space where normals @ x <= extent, inside all the quadrics."""

    normals: Array
    """(boundary, parameter)"""
    extent: Array
    quadrics: tuple[Quadric, ...] = ()

    def contain(self, points: Array) -> Array:
        is_inside = (self.normals @ points.T <= self.extent[:, None]).all(axis=0)
        for one in self.quadrics:
            is_inside &= one.at(points) <= 0
        return np.asarray(is_inside)

    def within(self, other: Boundaries) -> Boundaries:
        return Boundaries(
            np.vstack([self.normals, other.normals]),
            np.append(self.extent, other.extent),
            self.quadrics + other.quadrics,
        )


def find_flat(points: Array, drawn: Array, effective: float) -> Boundaries:
    """The planes through the furthest draw that `drawn` spills well past.

    `points` are the posterior's draws, with `effective` as their effective sample size, and `drawn`
    come from a density that was fitted to them. Both are (draw, parameter).

    Single parameters are tried, the differences and sums of two, as ordered parameters need, and
    the sum of all, as shares do. The rule is mevid's own.
    """
    dimension = points.shape[1]
    singles = np.eye(dimension)
    pairs = list(combinations(singles, 2)) if dimension <= _MOST_DIMENSIONS_FOR_PAIRS else []
    sums = np.array([*(a - b for a, b in pairs), *(a + b for a, b in pairs), singles.sum(axis=0)])

    def along(some: Array) -> Array:
        values = np.vstack([some.T, sums @ some.T])
        return np.vstack([values, -values])

    extent = np.max([along(some).max(axis=1) for some in _pieces(points)], axis=0)
    spill = sum((along(some) > extent[:, None]).sum(axis=1) for some in _pieces(drawn)) / len(drawn)
    beyond_chance = (np.log(len(extent)) + _SPILL_OVER_CHANCE) / effective
    is_boundary = spill > min(beyond_chance, _AMPLE_SPILL * max(len(extent) / _FEW_DIRECTIONS, 1))
    return Boundaries(np.vstack([singles, sums, -singles, -sums])[is_boundary], extent[is_boundary])


def _pieces(points: Array) -> list[Array]:
    return np.array_split(points, 1 + len(points) // _POINTS_AT_ONCE)
