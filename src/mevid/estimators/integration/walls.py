"""The walls of a region in the unit cube, and the logarithmic barrier that keeps a search inside.

See Boyd and Vandenberghe (2004), Convex Optimization, chapter 11.
"""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.region import Region
from mevid.support.arrays import Array

# Derived: a uniform distribution on the unit interval has the precision 12.
_PRECISION_OF_UNIFORM = 12
# Numerical: a step goes at most this share of the way to a wall.
_SHARE_TO_WALL = 0.95
# Numerical: a start keeps this distance from the faces of the cube.
_MARGIN = 1e-6
_MOST_ITERATIONS, _TOLERANCE = 20, 1e-3


class Walls(NamedTuple):
    """The points x with matrix @ x + offset > 0. A periodic parameter has no walls."""

    matrix: Array
    offset: Array
    periodic: Array

    @classmethod
    def of(cls, cube: Region) -> Walls:
        faces = np.eye(len(cube.lower))[~cube.periodic]
        # Wrapping a parameter moves the constraints that involve it, so those are no fixed walls.
        is_fixed = ~cube.matrix[:, cube.periodic].any(axis=1)
        matrix = np.vstack([faces, -faces, cube.matrix[is_fixed]])
        offset = np.concatenate([np.repeat([0, 1], len(faces)), cube.offset[is_fixed]])
        return cls(matrix, offset, cube.periodic)

    def slack(self, points: Array) -> Array:
        return np.asarray(points @ self.matrix.T + self.offset)

    def moved_inside(self, point: Array) -> Array:
        moved = point.clip(_MARGIN, 1 - _MARGIN)
        return moved if (self.slack(moved) > 0).all() else point

    def barrier(self, points: Array) -> Array:
        """-sum(log slack) for each point, which is infinite outside."""
        with np.errstate(divide="ignore"):
            return np.asarray(-np.log(self.slack(points).clip(0)).sum(axis=-1))

    def curvature(self, point: Array) -> Array:
        """The barrier's Hessian, plus what keeps a periodic parameter within its period."""
        scaled = self.matrix / self.slack(point)[:, None]
        return np.asarray(scaled.T @ scaled + np.diag(_PRECISION_OF_UNIFORM * self.periodic))

    def minimise(self, centre: Array, gradient: Array, hessian: Array) -> Array:
        """The step s that minimises gradient @ s + s @ hessian @ s / 2 + barrier(centre + s).

        This is a primal-dual Newton iteration, which can leave or approach a wall in a few steps.
        """
        step, slack = np.zeros(len(centre)), self.slack(centre)
        force = 1 / slack
        for _ in range(_MOST_ITERATIONS):
            slope = gradient + hessian @ step - (1 / slack) @ self.matrix
            stiffness = hessian + (self.matrix.T * (force / slack)) @ self.matrix
            move = -np.linalg.solve(stiffness, slope)
            change = self.matrix @ move
            new_force = (1 - force * change) / slack
            share = _SHARE_TO_WALL / np.max(-change / slack, initial=_SHARE_TO_WALL)
            step, slack = step + share * move, slack + share * change
            force = np.maximum(new_force, (1 - _SHARE_TO_WALL) * force)
            if abs(slope @ move) < _TOLERANCE:
                break
        return step
