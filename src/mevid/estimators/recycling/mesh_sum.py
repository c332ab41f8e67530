"""Z(beta) on a mesh: the plain sum over the nodes at which f was evaluated."""

from collections.abc import Iterable

import numpy as np

from mevid.estimators.common.estimate import Estimate
from mevid.estimators.common.points import point_hashes
from mevid.estimators.recycling.density_of_states import PRECISION, Bins, transform
from mevid.support.arrays import Array

# A convention: nodes with at most this many visits show how much weight the unseen ones may have.
_RARE_VISITS = 3
# A convention: the estimate holds only while that weight is below this share of Z.
_MOST_UNSEEN = 0.2


def mesh_sum(batches: Iterable[tuple[Array, Array]], nodes: float, beta: Array) -> Estimate:
    """log Z for a mesh of `nodes` nodes, from batches of f (point) and points (point, parameter).

        Z    = sum over seen nodes of (1 + r [seen once]) exp(-beta f)
        bias = r * sum over nodes seen at most 3 times of exp(-beta f) / Z
        r    = min(1, unseen nodes / nodes seen once)

    The sum is exact once every node has been seen. Until then the nodes seen once stand for those
    never seen, as in the Good-Turing estimate of the missing mass (Good 1953, Biometrika 40, 237).
    Its use for a sum of Boltzmann factors, and the bias, are mevid's own.
    """
    place, f = np.empty((2, 0))
    visits: Array = np.empty(0)
    for more_f, points in batches:
        place, first, node = np.unique(np.append(place, point_hashes(points)), True, True)
        f = np.append(f, more_f)[first]
        visits = np.bincount(node, np.append(visits, np.ones(len(more_f))))
    f, visits = f[np.isfinite(f)], visits[np.isfinite(f)]
    unseen_nodes = max(nodes - len(f), 0)
    once, rare = visits == 1, visits <= _RARE_VISITS
    bins = Bins(float(f.min()), float(beta.max()))
    unseen_per_node = min(1, unseen_nodes / max(once.sum(), 1))
    weight, unseen_weight = 1 + once * unseen_per_node, rare * unseen_per_node
    total, unseen = (transform(h, beta) for h in bins.histograms(f, weight, unseen_weight))
    bias = np.exp(unseen.log_sum - total.log_sum)
    noise = np.where(bias < _MOST_UNSEEN, PRECISION, np.nan)
    return Estimate(total.log_sum - beta * bins.origin, noise, bias, total.mean + bins.origin)
