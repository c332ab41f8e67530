"""Newton's method on finite differences, with one batch of evaluations for each step.

It minimises the energy plus the barrier of the region's walls, so it never ends on a wall, and its
curvature there gives the size of the mode even along a direction in which the energy is flat.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from mevid.estimators.integration.walls import Walls
from mevid.support.arrays import Array

# Numerical: differences are taken over this share of a standard deviation. That is well above a
# solver's rounding, and small enough for a curved valley to look straight.
_DIFFERENCE_STEP = 0.15
# Numerical: the standard deviation that is assumed at first, and the most that differences use.
_FIRST_WIDTH, _LARGEST_WIDTH = 0.01, 0.05
# A convention: the first step goes no further than this share of the ranges.
_FIRST_RADIUS = 0.2
# A convention: shorter steps that are tried beside the full one, in case it fails.
_SHORTER = np.array([0.5, 0.2, 0.05])
# A convention: a descent has ended when Newton's step would gain less than this.
NEGLIGIBLE_GAIN = 0.02
# Conventions: the factors on the radius after a step that worked, and after one that failed.
_GROWTH, _SHRINKING, _MOST_FAILURES = 1.5, 1 / 3, 3
# A convention: differences shrink by this factor if one of them met an infinite energy.
_CAUTION = 5
# Numerical: no step is expected to remove more than this share of the sum of squares.
_LARGEST_FALL = 0.99
# Numerical: the damping aims a little inside the radius, and is raised at most this many times.
_OVERSHOOT, _DAMPINGS = 0.2, 12
# Numerical: the least curvature is at least this share of the greatest.
_CONDITION = 1e-14


def cost(dimension: int) -> int:
    """The most evaluations that one step takes."""
    return len(_stencil(dimension)) + len(_SHORTER)


@cache
def _stencil(dimension: int) -> Array:
    """The centre, a step either way along each axis, and one along each pair of axes."""
    axes, (one, other) = np.eye(dimension), np.triu_indices(dimension, 1)
    return np.vstack([np.zeros(dimension), axes, -axes, axes[one] + axes[other]])


def _derivatives(values: Array, dimension: int) -> tuple[Array, Array]:
    """The gradient and the Hessian from the values on the stencil, less that at its centre."""
    up, down, pairs = np.split(values[1:], [dimension, 2 * dimension])
    one, other = np.triu_indices(dimension, 1)
    hessian = np.diag(up + down)
    hessian[one, other] = hessian[other, one] = pairs - up[one] - up[other]
    return (up - down) / 2, hessian


class Waypoint(NamedTuple):
    position: Array
    energy: float
    precision: Array
    """The inverse covariance of Laplace's approximation there."""

    @property
    def log_mass(self) -> float:
        """By that approximation, up to a constant."""
        return float(-self.energy - np.linalg.slogdet(self.precision)[1] / 2)


class Descent:
    """`next_points` and `advance` are called in turn, until it `has_ended`."""

    def __init__(self, start: Array, walls: Walls, half_ndata: float) -> None:
        self._walls, self._half_ndata = walls, half_ndata
        self._centre = self.position = walls.moved_inside(start)
        """The best point so far."""
        self.height = np.inf
        """The energy plus the barrier at `position`."""
        self.gain = np.inf
        """What the next step is expected to gain."""
        self.steps, self.has_ended = 0, False
        self._curvature = np.eye(len(start)) / _FIRST_WIDTH**2
        self._radius, self._failures = _FIRST_RADIUS, 0
        self._shorter = np.empty((0, len(start)))
        self._is_uphill = False
        self.trail: list[Waypoint] = []

    @property
    def precision(self) -> Array:
        """The inverse covariance of Laplace's approximation to the mode."""
        return np.asarray(self._curvature + self._walls.curvature(self.position))

    def next_points(self) -> Array:
        return np.vstack([self._centre + _stencil(len(self._centre)) @ self._axes(), self._shorter])

    def _axes(self) -> Array:
        """(axis, parameter). The barrier's curvature keeps them inside the walls."""
        precision = self._curvature + self._walls.curvature(self._centre)
        precision += max(_LARGEST_WIDTH**-2, _CONDITION * precision.max()) * np.eye(len(precision))
        return _DIFFERENCE_STEP * np.linalg.inv(np.linalg.cholesky(precision))

    def advance(self, energies: Array) -> None:
        """Take the energies at `next_points`, and choose the next centre."""
        self.steps += 1
        around, shorter = np.split(energies, [len(energies) - len(self._shorter)])
        tried = np.vstack([self._centre, self._shorter])
        heights = np.append(around[0], shorter) + self._walls.barrier(tried)
        has_improved = heights[0] < self.height or not len(self._shorter)
        if heights.min() < self.height:
            self.position, self.height = tried[heights.argmin()], heights.min()
        if not np.isfinite(around).all():
            self._curvature = self._curvature * (1 if len(self._shorter) else _CAUTION**2)
            self._retreat()
            return
        target, gain, curvature = self._newton_step(around)
        # A step along a curved valley climbs its side, from where the next one falls back into it.
        may_recover = heights[0] - gain < self.height and not self._is_uphill
        if not (has_improved or may_recover):
            self._retreat()
            return
        self._is_uphill, self._curvature = not has_improved, curvature
        precision = curvature + self._walls.curvature(self._centre)
        self.trail.append(Waypoint(self._centre, around[0], precision))
        self.gain = gain - (heights[0] - self.height)
        self.has_ended = gain < NEGLIGIBLE_GAIN
        self._radius *= _GROWTH if has_improved else 1
        self._shorter = self._centre + np.outer(_SHORTER, target - self._centre)
        self._centre = target

    def _retreat(self) -> None:
        """Go back to the best point, and step more carefully from there."""
        self._failures += 1
        self.has_ended = self._failures > _MOST_FAILURES
        if len(self._shorter):
            last_step = np.linalg.norm(self._shorter[0] - self._centre) / (1 - _SHORTER[0])
            self._radius = _SHRINKING * float(last_step)
        self._centre, self._shorter, self._is_uphill = self.position, self._shorter[:0], False

    def _newton_step(self, energies: Array) -> tuple[Array, float, Array]:
        """Where to go, the expected gain, and the curvature with its negative parts turned over.

        The energy is (n/2) log S, and it is S that is nearly quadratic.
        """
        rise, m = energies - energies[0], self._half_ndata
        rise = m * np.expm1(rise / m) if np.isfinite(m) else rise
        gradient, hessian = _derivatives(rise, len(self._centre))
        to_axes = np.linalg.inv(self._axes())
        values, vectors = np.linalg.eigh(hessian)
        root = to_axes @ vectors * np.sqrt(np.abs(values))
        gradient, curvature = to_axes @ gradient, root @ root.T
        curvature += _CONDITION * curvature.max() * np.eye(len(curvature))
        step = self._damped_step(gradient, curvature)
        fall = -(gradient @ step + step @ curvature @ step / 2)
        if np.isfinite(m):
            fall = -m * np.log1p(-min(fall / m, _LARGEST_FALL))
        before, after = self._walls.barrier(np.array([self._centre, self._centre + step]))
        return self._centre + step, float(fall + before - after), curvature

    def _damped_step(self, gradient: Array, curvature: Array) -> Array:
        """The minimum of the quadratic plus the barrier, damped until it is within the radius."""
        identity, damping = np.eye(len(gradient)), 1.0
        for _ in range(_DAMPINGS):
            step = self._walls.minimise(self._centre, gradient, curvature + damping * identity)
            if (length := float(np.linalg.norm(step))) <= self._radius:
                break
            along = float(step @ curvature @ step) / length**2 + damping
            damping += max(along * (length / self._radius - 1 + _OVERSHOOT), damping)
        return step
