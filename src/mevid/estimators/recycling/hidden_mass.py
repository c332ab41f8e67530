"""The mass that may lie at the bottom of a basin which the walkers left before they reached it.

The proposals show such a basin by its slopes, but none of them carries its weight. So no variance
knows of it, and an estimate from the other basins can look very precise. The rules are mevid's own.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.points import squared_distances
from mevid.estimators.recycling.basins import basin_of_each, neighbour_count
from mevid.estimators.recycling.surface import Surface
from mevid.support.arrays import Array

# Bounds on the time: the proposals that are given a basin, and those that mark out the basins.
_MOST_POINTS, _MOST_LINKED = 4000, 400
# Derived: the lowest of evenly spread points encloses more than this many times the volume of a
# point with a chance of exp(-3) = 5%.
_VOLUMES_ENCLOSED = 3
# A convention: a basin that the walkers left holds at most this share of what they found.
_LARGEST_SHARE = 0.5
# A convention: a surface may be off by this many times its uncertainty, and is integrated well
# within this many standard deviations of the mean squared distance of the points that it fits.
_MARGIN = 3
# Tuned on benchmarks/stress_problems.py: this lowest share of the points shows a valley's shape.
_VALLEY_SHARE = 0.1


class SideBasins(NamedTuple):
    """All the basins of f but the deepest."""

    beta: Array
    position: Array
    """(basin, parameter): the lowest proposal of each."""
    log_mass: Array
    """(beta, basin): the log of the most that its core may add to Z."""

    def hidden_share(self, log_z: Array, surface: Surface | None = None) -> Array:
        """(beta): the share of Z that the cores may hold unknown to the proposals and `surface`."""
        shares = np.exp(np.minimum(self.log_mass - log_z[:, None], np.log(_LARGEST_SHARE)))
        if surface and len(self.position):
            shares *= self._ignorance(surface)
        return np.asarray(shares.sum(axis=1))

    def _ignorance(self, surface: Surface) -> Array:
        """(beta, basin): 0 where the surface's integral holds the core, and 1 where it cannot."""
        value, uncertainty = surface.evaluate(self.position)
        distances = [basin.frame.squared_distance(self.position) for basin in surface.basins]
        dimension = self.position.shape[1]
        is_near = np.min(distances, axis=0) < dimension + _MARGIN * np.sqrt(2 * dimension)
        misfit = np.minimum(_MARGIN * np.outer(self.beta, uncertainty), 1)
        return np.asarray(np.where(np.isfinite(value) & is_near, misfit, 1))


def find_side_basins(
    f: Array, points: Array, weighed: Array, weight: Array, beta: Array
) -> SideBasins:
    """From a fair sample of the proposals, whose `f` is measured from the least f of all.

    Around a quadratic minimum, f rises as the enclosed volume to the power 2 / d. Let the m lowest
    points of a basin reach from f1 to fm, and the lowest enclose 3 times the volume of a point:

        bottom = max(f1 - (fm - f1) / ((m / 3)^(2 / d) - 1), 0)
        mass = w exp(-beta bottom)

    w is the `weight` of the nearest of the `weighed` points. It is the volume that a proposal
    stands for there, and so about that of the core which none has entered.
    """
    rows = np.flatnonzero(np.isfinite(f))
    rows = rows[:: 1 + len(rows) // _MOST_POINTS]
    rows = rows[f[rows].argsort()]
    basin, dimension = basin_of_each(points[rows], _MOST_LINKED), points.shape[1]
    members = (rows[basin == index] for index in np.flatnonzero(np.bincount(basin)))
    lowest = [some[: neighbour_count(dimension)] for some in members]
    sides = sorted(lowest, key=lambda some: f[some[0]])[1:]
    sides = _apart_from_valley(sides, f, points, rows)
    if not sides:
        return SideBasins(beta, points[:0], np.empty((len(beta), 0)))
    first, last, count = np.transpose([(one[0], one[-1], len(one)) for one in sides])
    growth = (count / _VOLUMES_ENCLOSED) ** (2 / dimension) - 1
    depth = np.divide(f[last] - f[first], growth, out=f[first], where=growth > 0)
    volume = weight[squared_distances(points[first], weighed).argmin(axis=1)]
    bottom = np.maximum(f[first] - depth, 0)
    return SideBasins(beta, points[first], np.log(volume) - np.outer(beta, bottom))


def _apart_from_valley(sides: list[Array], f: Array, points: Array, rows: Array) -> list[Array]:
    """Those whose lowest point is a local minimum in the scales of the lowest `rows` too.

    The floor of a valley that is much narrower than a step is seldom hit, so that each hit looks
    like a minimum of its own.
    """
    if not sides:
        return sides
    try:
        frame = Gaussian.fit(points[rows[: int(_VALLEY_SHARE * len(rows))]])
    except np.linalg.LinAlgError:
        return sides
    firsts = [one[0] for one in sides]
    distance = squared_distances(frame.whitened(points[firsts]), frame.whitened(points[rows]))
    to_lower = np.where(f[rows] < f[firsts, None], distance, np.inf).min(axis=1, keepdims=True)
    nearer = np.count_nonzero(distance < to_lower, axis=1)
    return list(compress(sides, nearer >= neighbour_count(points.shape[1])))
