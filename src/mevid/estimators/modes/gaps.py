"""What the places that no proposal visited may hold, by the slopes of f at their edges."""

import numpy as np

from mevid.estimators.common.points import squared_distances
from mevid.estimators.modes.resolution import by_nearest_plane, plane_neighbours
from mevid.support.arrays import Array

# A bound on the time: the gaps are probed at this many points.
_PROBES = 256


def share_in_gaps(points: Array, f: Array, log_weight: Array, box: Array, beta: float) -> float:
    """The mass that the gaps would add, as a share of the sample's, if f went on as at their edges.

        share = V mean(is_gap exp(-beta max(g, least f))) / sum(weight exp(-beta f))

    The mean is over uniform probes of `box`, which holds the lower and the upper ends, and has the
    volume V. A probe is in a gap if no point lies within one step of it, and g is the plane through
    its nearest points. `points` is (point, parameter), and all lengths are in steps. Where f is
    convex, g lies below it, so the share errs high. The rule is mevid's own.
    """
    probes = np.random.default_rng(0).uniform(box[0], box[1], (_PROBES, points.shape[1]))
    distance = squared_distances(probes, points)
    is_gap = distance.min(axis=1) > 1
    neighbours = min(plane_neighbours(points.shape[1]), len(points))
    excess = f - f.min()
    predicted = by_nearest_plane(probes[is_gap], points, excess, distance[is_gap], neighbours)
    in_gaps = np.prod(box[1] - box[0]) * np.exp(-beta * predicted.clip(0)).sum() / _PROBES
    return float(in_gaps / np.exp(log_weight - beta * excess).sum())
