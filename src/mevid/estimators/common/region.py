"""The allowed region of a search: a box, cut by linear constraints."""

from dataclasses import dataclass

import numpy as np

from mevid.support.arrays import Array

# The faces of a cut box multiply with its dimension; past this the volume is sampled instead.
_LARGEST_EXACT_DIMENSION = 7


@dataclass(frozen=True)
class Region:
    """lower <= x <= upper, and matrix @ x + offset > 0."""

    lower: Array
    upper: Array
    periodic: Array
    matrix: Array
    offset: Array

    @classmethod
    def box(cls, lower: Array, upper: Array) -> "Region":
        return cls(lower, upper, np.zeros(len(lower), bool), np.empty((0, len(lower))), np.empty(0))

    @property
    def period(self) -> Array:
        """The length of each periodic parameter, and 0 for the others."""
        return np.where(self.periodic, self.upper - self.lower, 0.0)

    def wrapped(self, points: Array, start: Array) -> Array:
        """The points with each periodic coordinate moved into the period that begins at `start`."""
        if not self.periodic.any():
            return points
        return np.where(self.periodic, start + (points - start) % (self.upper - self.lower), points)

    def contains(self, points: Array) -> Array:
        points = self.wrapped(points, self.lower)
        inside = ((points >= self.lower) & (points <= self.upper)).all(axis=1)
        return np.asarray(inside & (points @ self.matrix.T + self.offset > 0).all(axis=1))

    def volume(self) -> float:
        width = self.upper - self.lower
        cut = np.flatnonzero(self.matrix.any(axis=0))
        if not len(cut):
            return float(np.prod(width))
        matrix, offset = (self.matrix * width)[:, cut], self.offset + self.matrix @ self.lower
        exact = len(cut) <= _LARGEST_EXACT_DIMENSION
        return float(np.prod(width)) * (_exact_share if exact else _sampled_share)(matrix, offset)


def _exact_share(matrix: Array, offset: Array) -> float:
    """The share of the unit cube in which matrix @ u + offset > 0."""
    from scipy.optimize import linprog
    from scipy.spatial import ConvexHull, HalfspaceIntersection, QhullError

    # Qhull needs two dimensions, and a free one leaves the share as it is.
    cuts = np.pad(matrix, ((0, 0), (0, int(matrix.shape[1] == 1))))
    dimension = cuts.shape[1]
    normals = np.vstack([-cuts, -np.eye(dimension), np.eye(dimension)])
    bounds = np.concatenate([offset, np.zeros(dimension), np.ones(dimension)])
    radius = np.linalg.norm(normals, axis=1)
    largest_ball = linprog(-np.eye(dimension + 1)[-1], np.column_stack([normals, radius]), bounds)
    if not largest_ball.success or largest_ball.x[-1] <= 0:
        return 0.0
    try:
        corners = HalfspaceIntersection(np.column_stack([normals, -bounds]), largest_ball.x[:-1])
        return float(ConvexHull(corners.intersections).volume)
    except QhullError:
        return _sampled_share(matrix, offset)


def _sampled_share(matrix: Array, offset: Array) -> float:
    from scipy.stats import qmc

    sobol = qmc.Sobol(matrix.shape[1], rng=np.random.default_rng(0))
    shares = [(sobol.random(1 << 16) @ matrix.T + offset > 0).all(axis=1).mean() for _ in range(64)]
    return float(np.mean(shares))
