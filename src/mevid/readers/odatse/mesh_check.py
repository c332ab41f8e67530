"""Whether a mesh is the one that a run used, as far as its logs can tell.

ODAT-SE starts each walker on a uniform draw from all nodes, and draws each proposal uniformly from
the other nodes within `radius`. The tests of that are mevid's own. This module imports scipy.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np
from scipy.spatial import KDTree
from scipy.special import gammaln, xlogy

from mevid.estimators.common.points import point_hashes
from mevid.estimators.common.region import Region
from mevid.support.arrays import Array

# Numerical: lengths that differ by less than this share are equal but for rounding.
_ROUNDING = 1e-9
# A convention: each test fails the true mesh with at most this log probability.
_LOG_CHANCE = math.log(1e-5)
# Numerical: about this many pairs of neighbours are held at once.
_PAIRS_AT_ONCE = 1 << 21


def distinct(tables: Iterable[Array], dimension: int) -> Array:
    """Each row of the tables once."""
    rows = np.empty((0, dimension))
    for table in tables:
        rows = np.concatenate([rows, table])
        rows = rows[np.unique(point_hashes(rows), return_index=True)[1]]
    return rows


def objection(
    chunks: Iterable[Array],
    visited: Array,
    starts: Array,
    parents: Array,
    points: Array,
    seeded_starts: Callable[[], Array] | None,
) -> str:
    """Why the nodes in `chunks` cannot be the run's, or ''. Arrays are (point, parameter).

    `visited` holds every logged point once, and `starts` the uniform draws. `parents` and `points`
    are moves in order of time, or empty if neighbours were not chosen by their distance.
    `seeded_starts` gives the first starts that the run's seed draws from these nodes.
    """
    reach, parents, points = _within_known_reach(parents, points)
    # Each parameter is compared on its own scale.
    scale = np.abs(visited).max(axis=0)
    scale[scale == 0] = 1
    slack = _ROUNDING * scale
    logged, origins = KDTree(visited / scale), KDTree(distinct([parents], len(scale)))
    lowest, highest = starts.min(axis=0, initial=np.inf), starts.max(axis=0, initial=-np.inf)
    matches, among_starts, count = np.zeros(len(visited)), np.zeros(len(scale)), 0
    explored = Region.box(visited.min(axis=0) - slack, visited.max(axis=0) + slack)
    near, is_unseen, in_explored = [], [], 0
    axes = [np.empty(0)] * len(scale)
    for nodes in chunks:
        if nodes.shape[1] != len(scale):
            return f"it has {nodes.shape[1]} parameters, and the logs have {len(scale)}"
        if not np.isfinite(nodes).all():
            return "it has a coordinate that is not a finite number"
        gap, match = logged.query(nodes / scale, distance_upper_bound=_ROUNDING)
        matches += np.bincount(match[np.isfinite(gap)], minlength=len(visited))
        among_starts += ((nodes >= lowest - slack) & (nodes <= highest + slack)).sum(axis=0)
        count += len(nodes)
        axes = list(map(np.union1d, axes, nodes.T, strict=True))
        in_explored += int(explored.contains(nodes).sum())
        is_near = np.isfinite(origins.query(nodes, distance_upper_bound=reach)[0])
        near.append(nodes[is_near])
        is_unseen.append(np.isinf(gap[is_near]))
    if not matches.all():
        return f"the logged point {visited[matches.argmin()].tolist()} is none of its nodes"
    if matches.max() > 1:
        return f"it has the node {visited[matches.argmax()].tolist()} more than once"
    if len(starts) > 1:
        # n uniform draws lie within some share s of an axis with probability below n s^(n - 1).
        log_share = math.log(among_starts.min() / count)
        if math.log(starts.size) + (len(starts) - 1) * log_share < _LOG_CHANCE:
            return "the walkers' starts do not fill it"
    # Of nodes that lie beyond all paths, only the seed can show whether they were there.
    if in_explored < count and seeded_starts and len(starts):
        drawn = seeded_starts()
        if (np.abs(drawn - starts[: len(drawn)]) > slack).any():
            return (
                "it reaches beyond the walkers' paths, and the seed in the settings draws other "
                "starts from it (was either changed after the run?)"
            )
    if not len(parents):
        return ""
    nodes = np.concatenate(near)
    origin = origins.query(parents)[1]
    neighbours = KDTree(nodes).query_ball_point(origins.data, reach, return_length=True) - 1
    if _log_chance_of_repeats(origin, logged.query(points / scale)[1], neighbours) < _LOG_CHANCE:
        return "the walkers had fewer neighbours to choose from than it gives them"
    unseen = KDTree(nodes[np.concatenate(is_unseen)])
    expected = _expected_proposals(unseen, origins.data, np.bincount(origin), neighbours, reach)
    if _log_chance_of_missing(expected, count) < _LOG_CHANCE:
        return "it has nodes beside the walkers' paths that were never proposed"
    # The chance that all starts and proposals stay in the explored box.
    log_chance = len(starts) * math.log(in_explored / count)
    log_chance -= expected[~explored.contains(unseen.data)].sum()
    if log_chance + _log_choice_of_box(axes, explored) < _LOG_CHANCE:
        return "it reaches beyond an edge that the walkers never crossed"
    return ""


def _log_choice_of_box(axes: list[Array], box: Region) -> float:
    """The log factor that allows for choosing the box after seeing the logs.

    A side that leaves out k of its axis's values costs (k + 1) (k + 2), whose inverses sum to 1.
    """
    sides = zip(axes, box.lower, box.upper, strict=True)
    left_out = np.array(
        [[(axis < lower).sum(), (axis > upper).sum()] for axis, lower, upper in sides]
    )
    return float(np.log((left_out + 1.0) * (left_out + 2)).sum())


def _within_known_reach(parents: Array, points: Array) -> tuple[float, Array, Array]:
    """A distance within which all nodes were neighbours, and the moves that stayed within it.

    It comes from the logs, since `radius` may have been edited too. Rounding can split the nodes at
    the greatest distance into neighbours and others, so those are left out if any are nearer.
    """
    length = np.linalg.norm(points - parents, axis=1)
    reach = float(length.max(initial=0)) * (1 - _ROUNDING)
    if not ((length > 0) & (length < reach)).any():
        reach *= 1 + 2 * _ROUNDING
    kept = (length > 0) & (length < reach)
    return reach, parents[kept], points[kept]


def _log_chance_of_repeats(origin: Array, target: Array, neighbours: Array) -> float:
    """A Chernoff bound on the chance that so many moves repeat an earlier one.

    A move repeats one with probability (targets tried from its origin so far) / (its neighbours).
    """
    order = np.argsort(origin, kind="stable")
    origin, target = origin[order], target[order]
    is_new = np.zeros(len(origin), bool)
    is_new[np.unique(origin * (target.max() + 1) + target, return_index=True)[1]] = True
    tried = is_new.cumsum() - is_new
    tried -= tried[np.searchsorted(origin, origin)]
    expected, repeats = (tried / neighbours[origin]).sum(), (~is_new).sum()
    if repeats <= expected:
        return 0.0
    return float(repeats - expected - xlogy(repeats, repeats / expected))


def _expected_proposals(
    unseen: KDTree, origins: Array, moves: Array, neighbours: Array, reach: float
) -> Array:
    """How often each unseen node should have been proposed, given the moves from each origin."""
    expected = np.zeros(unseen.n)
    pieces = min(len(origins), 1 + neighbours.sum() // _PAIRS_AT_ONCE)
    for some in np.array_split(np.arange(len(origins)), pieces):
        pairs = KDTree(origins[some]).sparse_distance_matrix(unseen, reach, output_type="ndarray")
        expected += np.bincount(pairs["j"], (moves / neighbours)[some[pairs["i"]]], unseen.n)
    return expected


def _log_chance_of_missing(expected: Array, nodes: int) -> float:
    """A bound on the chance that any nodes with so many expected proposals got none.

    A set is missed with probability below exp(-its expected proposals). There are C(nodes, m) sets
    of m nodes, and a factor of m (m + 1) allows for trying every m.
    """
    size = np.arange(1.0, len(expected) + 1)
    log_sets = gammaln(nodes + 1) - gammaln(size + 1) - gammaln(nodes - size + 1)
    bounds = log_sets + np.log(size * (size + 1)) - np.sort(expected)[::-1].cumsum()
    return float(bounds.min(initial=0))
