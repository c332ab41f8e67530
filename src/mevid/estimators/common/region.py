"""The allowed region of a search: a box, cut by linear constraints."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from mevid.support.arrays import Array


@dataclass(frozen=True)
class Region:
    """The points x with lower <= x <= upper and matrix @ x + offset > 0.

    `lower`, `upper` and the flags `periodic` are (parameter). `matrix` is (constraint, parameter),
    `offset` is (constraint), and points are (point, parameter).
    """

    lower: Array
    upper: Array
    periodic: Array
    matrix: Array
    offset: Array

    @classmethod
    def box(cls, lower: Array, upper: Array) -> Region:
        return cls(lower, upper, np.zeros(len(lower), bool), np.empty((0, len(lower))), np.empty(0))

    @cached_property
    def period(self) -> Array:
        """The length of each periodic parameter, and 0 for the others."""
        return np.where(self.periodic, self.upper - self.lower, 0.0)

    def wrapped(self, points: Array, start: Array) -> Array:
        """The points with each periodic coordinate moved into the period that begins at `start`."""
        if not self.periodic.any():
            return points
        return np.where(self.periodic, start + (points - start) % (self.upper - self.lower), points)

    def contains(self, points: Array) -> Array:
        """Whether each point is allowed, once its periodic coordinates are wrapped."""
        # With each parameter contiguous, the tests over parameters are several times faster.
        points = np.asfortranarray(self.wrapped(points, self.lower))
        inside = ((points >= self.lower) & (points <= self.upper)).all(axis=1)
        if len(self.matrix):
            inside &= (self.matrix @ points.T > -self.offset[:, None]).all(axis=0)
        return np.asarray(inside)

    def volume(self) -> float:
        """The box's volume, times the share of it that the constraints leave.

        That share is exact or within about 0.1%, and otherwise NaN: see `cut_cube.share`.
        """
        width = self.upper - self.lower
        if not len(self.matrix):
            return float(np.prod(width))
        rows = np.column_stack([self.matrix * width, self.offset + self.matrix @ self.lower])
        if not np.isfinite(rows).all():
            return np.nan
        return float(np.prod(width)) * _share_of_cube(tuple(map(tuple, rows.tolist())))


@lru_cache(maxsize=16)
def _share_of_cube(rows: tuple[tuple[float, ...], ...]) -> float:
    """Remembered, since all the runs of a model have the same constraints."""
    from mevid.estimators.common import cut_cube

    table = np.array(rows)
    return cut_cube.share(table[:, :-1], table[:, -1])
