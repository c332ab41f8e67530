"""Where a descent may start: at the isolated low points of a sample, or in the dips of a scan."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.points import squared_distances
from mevid.support.arrays import Array

# A convention: the points along each axis of a scan.
POINTS_PER_AXIS = 24
# A bound on the time: a larger sample is thinned to about this many points.
_MOST_CANDIDATES = 800


class Sample(NamedTuple):
    points: Array
    energy: Array

    def lowest(self, count: int) -> Sample:
        """In rising order, and without infinite energies."""
        order = np.argsort(self.energy)[: min(count, np.isfinite(self.energy).sum())]
        return Sample(self.points[order], self.energy[order])


def isolated_low_points(sample: Sample, count: int) -> Sample:
    """The points that lie furthest from any lower one, the most isolated first.

    Each is likely to be the best of a basin of its own. This is the idea of nearest-better
    clustering (Preuss 2010, GECCO Companion, 1711).
    """
    ordered = sample.lowest(len(sample.energy))
    points, energy = (values[:: 1 + len(values) // _MOST_CANDIDATES] for values in ordered)
    distance = squared_distances(points, points)
    distance[np.triu_indices(len(points))] = np.inf
    to_lower = distance.min(axis=1, initial=np.inf)
    chosen = np.argsort(-to_lower)[:count]
    return Sample(points[chosen], energy[chosen])


class Scan:
    """Lines through a minimum, one along each axis.

    A false minimum of a fit often has only one or two parameters wrong.
    """

    def __init__(self, centre: Array, rng: np.random.Generator) -> None:
        axes = np.arange(len(centre))
        self._centre, self._lines = centre, np.tile(centre, (len(axes), POINTS_PER_AXIS, 1))
        places = np.arange(POINTS_PER_AXIS) + rng.random((len(axes), 1))
        self._lines[axes, :, axes] = places / POINTS_PER_AXIS

    def next_points(self) -> Array:
        return self._lines.reshape(-1, len(self._centre))

    def dips(self, energy: Array) -> Sample:
        """The local minima along the lines, other than the centre's own."""
        energy = energy.reshape(self._lines.shape[:2])
        padded = np.pad(energy, ((0, 0), (1, 1)), constant_values=np.inf)
        is_dip = (energy < padded[:, :-2]) & (energy < padded[:, 2:])
        is_dip &= np.abs(self._lines - self._centre).max(axis=2) > 1 / POINTS_PER_AXIS
        return Sample(self._lines[is_dip], energy[is_dip])
