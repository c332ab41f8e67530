"""The share of the unit cube in which matrix @ u + offset > 0.

`matrix` is (constraint, parameter), and `offset` is (constraint). This module imports scipy, so
import it only where there are constraints.
"""

import math

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee
from scipy.spatial import ConvexHull, HalfspaceIntersection, QhullError

from mevid.estimators.common.logspace import softened
from mevid.support.arrays import Array

# Numerical: the faces of a cut cube multiply with its dimension, so past this it is sampled.
_LARGEST_EXACT_DIMENSION = 7
# Numerical: a constraint that cuts no deeper than this into what the others leave is implied.
_SHALLOWEST_CUT = 1e-12

# A convention: sampling stops at the first of these relative standard errors. If the points run
# out before it reaches the second, the share is unknown.
_WANTED_ERROR = 3e-4
_LARGEST_ERROR = 7e-4
# A convention: the cost of sampling. Sobol points are balanced in powers of 2.
_REPLICATES = 16
_POINTS_AT_ONCE = 1 << 14
_MOST_ROUNDS = 32
# A convention: these shape the proposal. They change its noise, which the replicates measure.
_BINS = 64
_PILOTS = 24
_PILOT_POINTS = 1 << 15
_FEWEST_EFFECTIVE = 3000
_MOST_SOFTENINGS = 12
_UNIFORM_SHARE = 0.005


def share(matrix: Array, offset: Array) -> float:
    """The product of the shares of groups of parameters that no constraint links.

    A small group's share is exact. A larger one's is sampled to about 0.1%, or else it is NaN.
    """
    length = np.linalg.norm(matrix, axis=1)
    if (offset[length == 0] <= 0).any():
        return 0.0
    cuts = length > 0
    matrix, offset = matrix[cuts] / length[cuts, None], offset[cuts] / length[cuts]
    if _interior_point(matrix, offset) is None:
        return 0.0
    matrix, offset = _without_implied(matrix, offset)
    count, group_of = connected_components(_links(matrix))
    groups = [group_of == group for group in range(count) if matrix[:, group_of == group].any()]
    shares = []
    for group in groups:
        own = matrix[:, group].any(axis=1)
        shares.append(_group_share(matrix[own][:, group], offset[own]))
    return math.prod(shares)


def _links(matrix: Array) -> csr_array:
    """(parameter, parameter): which pairs appear together in a constraint."""
    return csr_array((matrix != 0).T @ (matrix != 0))


def _without_implied(matrix: Array, offset: Array) -> tuple[Array, Array]:
    """A constraint that the cube and the others imply would link parameters for nothing."""
    kept = np.ones(len(offset), bool)
    for row in range(len(offset)):
        kept[row] = False
        least = linprog(matrix[row], -matrix[kept], offset[kept], bounds=(0, 1))
        kept[row] = not least.success or least.fun + offset[row] < -_SHALLOWEST_CUT
    return matrix[kept], offset[kept]


def _halfspaces(matrix: Array, offset: Array) -> tuple[Array, Array]:
    """The constraints and the cube's faces, as normals @ u <= bounds."""
    dimension = matrix.shape[1]
    normals = np.vstack([-matrix, -np.eye(dimension), np.eye(dimension)])
    return normals, np.concatenate([offset, np.zeros(dimension), np.ones(dimension)])


def _interior_point(matrix: Array, offset: Array) -> Array | None:
    """The centre of the largest ball that fits, by a linear program, or None if none does."""
    normals, bounds = _halfspaces(matrix, offset)
    radius = np.linalg.norm(normals, axis=1)
    ball = linprog(-np.eye(matrix.shape[1] + 1)[-1], np.column_stack([normals, radius]), bounds)
    return np.asarray(ball.x[:-1]) if ball.success and ball.x[-1] > 0 else None


def _group_share(matrix: Array, offset: Array) -> float:
    """From an interior point, Qhull finds the vertices and the volume of their convex hull."""
    if matrix.shape[1] > _LARGEST_EXACT_DIMENSION:
        return _sampled_share(matrix, offset)
    # Qhull needs two dimensions, and a free one leaves the share as it is.
    cuts = np.pad(matrix, ((0, 0), (0, int(matrix.shape[1] == 1))))
    if (centre := _interior_point(cuts, offset)) is None:
        return 0.0
    normals, bounds = _halfspaces(cuts, offset)
    try:
        corners = HalfspaceIntersection(np.column_stack([normals, -bounds]), centre)
        return float(ConvexHull(corners.intersections).volume)
    except QhullError:
        return _sampled_share(matrix, offset)


def _sampled_share(matrix: Array, offset: Array) -> float:
    """The mean weight of `_draw`, over scrambled Sobol points from a fixed seed.

    The scatter between independent scramblings gives the error.
    """
    from scipy.stats import qmc

    # With linked parameters next to each other, few draws come to a dead end.
    matrix = matrix[:, reverse_cuthill_mckee(_links(matrix), symmetric_mode=True)]
    rng = np.random.default_rng(0)
    masses = _fitted_masses(matrix, offset, rng)
    sequences = [qmc.Sobol(matrix.shape[1], rng=rng) for _ in range(_REPLICATES)]
    sums = np.zeros(_REPLICATES)
    for rounds in range(1, _MOST_ROUNDS + 1):
        for replicate, sobol in enumerate(sequences):
            log_weights, _ = _draw(matrix, offset, masses, sobol.random(_POINTS_AT_ONCE).T)
            sums[replicate] += np.exp(log_weights).mean()
        if not sums.all():
            return math.nan
        error = (sums / sums.mean()).std(ddof=1) / math.sqrt(_REPLICATES)
        # The error falls no faster than 1 / rounds, so the rest would be spent in vain.
        if error < _WANTED_ERROR or error * rounds / _MOST_ROUNDS > _LARGEST_ERROR:
            break
    return float(sums.mean() / rounds) if error < _LARGEST_ERROR else math.nan


def _fitted_masses(matrix: Array, offset: Array, rng: np.random.Generator) -> Array:
    """The proposal for `_draw`: each parameter's histogram under the last pilot's weights."""
    dimension = matrix.shape[1]
    masses = np.full((dimension, _BINS), 1 / _BINS)
    for _ in range(_PILOTS):
        log_weights, bins = _draw(matrix, offset, masses, rng.random((dimension, _PILOT_POINTS)))
        if not np.isfinite(log_weights).any():
            continue
        # Weights that rest on a few points would give a ragged histogram, so they are softened.
        weights = softened(log_weights, _FEWEST_EFFECTIVE, _MOST_SOFTENINGS)
        histograms = np.array([np.bincount(row, weights, _BINS) for row in bins])
        masses = (1 - _UNIFORM_SHARE) * histograms + _UNIFORM_SHARE / _BINS
    return masses


def _draw(matrix: Array, offset: Array, masses: Array, uniform: Array) -> tuple[Array, Array]:
    """Sequential importance sampling: the log weight of each point, and the bins that it fell in.

        weight = product over parameters of (length of the interval) / (density within it)

    Each parameter in turn is drawn from the interval in which every constraint can still be met.
    That is cut into equal bins, whose probabilities are `masses`, (parameter, bin). The mean weight
    is the share. `uniform` and the bins are (parameter, point).
    """
    # What each constraint has to spare, if the parameters yet to be drawn all favour it.
    slack = np.repeat((offset + matrix.clip(min=0).sum(axis=1))[:, None], uniform.shape[1], axis=1)
    log_weights, bins = np.zeros(uniform.shape[1]), np.empty(uniform.shape, np.intp)
    for parameter, (column, mass) in enumerate(zip(matrix.T, masses, strict=True)):
        rising, falling = column > 0, column < 0
        lower = (1 - slack[rising] / column[rising, None]).max(axis=0, initial=0)
        upper = (-slack[falling] / column[falling, None]).min(axis=0, initial=1)
        length = np.maximum(upper - lower, 0)
        position = np.interp(uniform[parameter], np.append(0, mass.cumsum()), np.arange(_BINS + 1))
        bins[parameter] = np.minimum(position, _BINS - 1)
        value = lower + length * position / _BINS
        slack[rising] -= column[rising, None] * (1 - value)
        slack[falling] += column[falling, None] * value
        with np.errstate(divide="ignore"):
            log_weights += np.log(length / (_BINS * mass[bins[parameter]]))
    return log_weights, bins
