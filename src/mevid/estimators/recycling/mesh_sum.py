"""Z(beta) on a mesh: the plain sum over the nodes at which f was evaluated."""

from collections.abc import Iterable

import numpy as np

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.recycling.density_of_states import PRECISION, Bins, transform
from mevid.support.arrays import Array

_MOST_UNSEEN = 0.2


def places(points: Array) -> Array:
    """A whole number for each point, equal for equal points only, and exact as a float."""
    key = np.zeros(len(points), np.uint64)
    for bits in np.ascontiguousarray(points.T + 0.0).view(np.uint64):
        key = (key ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        key ^= key >> np.uint64(29)
    return (key >> np.uint64(11)).astype(float)


def mesh_sum(batches: Iterable[tuple[Array, Array]], nodes: float, beta: Array) -> Estimate:
    """From batches of (f, points). The sum is exact once every node has been seen.

    Otherwise the nodes seen only once stand for those never seen (Good and Turing).
    """
    place, f = np.empty((2, 0))
    visits: Array = np.empty(0)
    for more_f, points in batches:
        place, first, node = np.unique(np.append(place, places(points)), True, True)
        f = np.append(f, more_f)[first]
        visits = np.bincount(node, np.append(visits, np.ones(len(more_f))))
    f, visits = f[np.isfinite(f)], visits[np.isfinite(f)]
    unseen_nodes = max(nodes - len(f), 0)
    once, rare = visits == 1, visits <= 3
    bins = Bins(float(f.min()), float(beta.max()))
    weight = 1 + once * min(1, unseen_nodes / max(once.sum(), 1))
    unseen_weight = rare * min(1, unseen_nodes / max(once.sum(), 1))
    total, unseen = (transform(h, beta) for h in bins.histograms(f, weight, unseen_weight))
    bias = np.exp(unseen.log_sum - total.log_sum)
    noise = np.where(bias < _MOST_UNSEEN, PRECISION, np.nan)
    return Estimate(total.log_sum - beta * bins.origin, noise, bias, total.mean + bins.origin)
