"""What the places that no proposal visited may hold, by the slopes of f at their edges."""

from typing import NamedTuple

import numpy as np

from mevid.estimators.common.points import squared_distances
from mevid.estimators.common.region import Region
from mevid.estimators.modes.resolution import by_nearest_plane, plane_neighbours
from mevid.support.arrays import Array

# A bound on the time: the gaps are probed at this many points.
_PROBES = 256


class Sample(NamedTuple):
    """One run's weighted proposals. Arrays are (point, ...)."""

    position: Array
    f: Array
    log_weight: Array


def share_in_gaps(sample: Sample, region: Region, step: Array, beta: float) -> float:
    """The mass that the gaps would add, as a share of the sample's, if f went on as at their edges.

        share = V mean(is_gap exp(-beta max(g, least f))) / sum(weight exp(-beta f))

    The mean is over uniform probes of the region's box, which has the volume V. A probe is in a gap
    if it is allowed and no point lies within one step of it. g is the plane through its nearest
    points. The share is no bound: it shows where f slopes down into a gap, and not how deep it
    goes. The rule is mevid's own.
    """
    probes = np.random.default_rng(0).uniform(region.lower, region.upper, (_PROBES, len(step)))
    probes = probes[region.contains(probes)]
    probes, points = ((some - region.lower) / step for some in (probes, sample.position))
    distance = squared_distances(probes, points)
    is_gap = distance.min(axis=1) > 1
    neighbours = min(plane_neighbours(len(step)), len(points))
    excess = sample.f - sample.f.min()
    predicted = by_nearest_plane(probes[is_gap], points, excess, distance[is_gap], neighbours)
    volume = np.prod(region.upper - region.lower)
    in_gaps = volume * np.exp(-beta * predicted.clip(0)).sum() / _PROBES
    return float(in_gaps / np.exp(sample.log_weight - beta * excess).sum())
