"""The allowed region of a search: a box, cut by linear constraints."""

from dataclasses import dataclass

import numpy as np

from mevid.support.arrays import Array

# Numerical: the faces of a cut box multiply with its dimension, so past this it is sampled.
_LARGEST_EXACT_DIMENSION = 7
# Numerical: Sobol points are balanced in powers of 2. As many independent points, 2^22 in all,
# would give a share p to a relative error of 0.0005 / sqrt(p) or less.
_SOBOL_BATCH_SIZE = 1 << 16
_SOBOL_BATCHES = 64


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
        """Whether each point is allowed, once its periodic coordinates are wrapped."""
        points = self.wrapped(points, self.lower)
        inside = ((points >= self.lower) & (points <= self.upper)).all(axis=1)
        return np.asarray(inside & (points @ self.matrix.T + self.offset > 0).all(axis=1))

    def volume(self) -> float:
        """The box's volume, times the share of it that the constraints leave.

        The share is exact if the constraints involve few parameters, and is otherwise a
        quasi-Monte Carlo estimate, whose error is not reported.
        """
        width = self.upper - self.lower
        cut = np.flatnonzero(self.matrix.any(axis=0))
        if not len(cut):
            return float(np.prod(width))
        matrix, offset = (self.matrix * width)[:, cut], self.offset + self.matrix @ self.lower
        exact = len(cut) <= _LARGEST_EXACT_DIMENSION
        return float(np.prod(width)) * (_exact_share if exact else _sampled_share)(matrix, offset)


def _exact_share(matrix: Array, offset: Array) -> float:
    """The share of the unit cube in which matrix @ u + offset > 0.

    A linear program finds the centre of the largest ball inside this polytope. From that interior
    point, Qhull finds the vertices and the volume of their convex hull.
    """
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
    """The share of scrambled Sobol points u, from a fixed seed, with matrix @ u + offset > 0."""
    from scipy.stats import qmc

    sobol = qmc.Sobol(matrix.shape[1], rng=np.random.default_rng(0))
    batches = (sobol.random(_SOBOL_BATCH_SIZE) for _ in range(_SOBOL_BATCHES))
    shares = [(points @ matrix.T + offset > 0).all(axis=1).mean() for points in batches]
    return float(np.mean(shares))
