"""Whether a run's proposals lie densely enough to show the shape of f across the prior."""

import numpy as np

from mevid.estimators.common import polynomial
from mevid.estimators.common.points import distance_factors
from mevid.support.arrays import Array

# Tuned on benchmarks/odatse_problems.py, where the error stays below 0.17, and on the calibration
# half of benchmarks/fit_problems.py, where it passes 0.22 for fits that one run does not solve.
RESOLVED_BELOW = 0.2
# Tuned on the same: a temperature is hot until the walkers have drawn together by this many nats
# for each parameter.
_HOT_NATS_PER_PARAMETER = 2

# A convention: a local plane is fitted to this many neighbours for each parameter.
_NEIGHBOURS_PER_PARAMETER, _FEWEST_NEIGHBOURS = 5, 10
# Bounds on the time: the proposals that are searched, and those that are predicted.
_MOST_KNOWN, _MOST_PREDICTED, _KNOWN_PER_PREDICTED = 20_000, 200, 16
_MOST_FOR_QUADRATIC = 2_000
# Derived: a guess of 1/2 misses a uniform rank by 1/4 in the median.
_ERROR_OF_A_GUESS = 0.25
# Numerical: this keeps the fit of a plane to neighbours that lie in a line from being singular.
_RIDGE = 1e-12


def coldest_hot_beta(beta: Array, log_z: Array, fx_mean: Array, dimension: int) -> float:
    """The last beta before the divergence from the start, -beta <f> - log(Z/Z0), grows large."""
    divergence = -beta * fx_mean - (log_z - log_z[0])
    is_hot = np.logical_and.accumulate(~(divergence > _HOT_NATS_PER_PARAMETER * dimension))
    return float(beta[max(int(is_hot.sum()) - 1, 0)])


def prediction_error(f: Array, points: Array, family: Array) -> float:
    """How badly the other families predict the rank of f at a proposal: 0 is exact, 1 a guess.

        error = median |predicted rank - rank| / (1/4),    with ranks between 0 and 1

    The proposals are those of the hot temperatures, with finite `f`. `points` is (proposal,
    parameter), scaled to the ranges, and `family` is equal for proposals of one lineage. The better
    of two predictions counts: a plane through the nearest proposals of other families, and one
    quadratic through half of the families. A run that cannot predict f between its own paths may
    have passed by a minimum there. The test is mevid's own. It is NaN for too few proposals.
    """
    rng = np.random.default_rng(0)
    known = rng.permutation(len(f))[:_MOST_KNOWN]
    f, points, family = f[known], (points - points.mean(axis=0)).take(known, axis=0), family[known]
    neighbours = plane_neighbours(points.shape[1])
    _, family, sizes = np.unique(family, return_inverse=True, return_counts=True)
    if len(f) - sizes.max(initial=0) <= neighbours:
        return np.nan
    ordered = np.sort(f)

    def rank(values: Array) -> Array:
        return np.asarray(np.searchsorted(ordered, values) / len(f))

    count = min(_MOST_PREDICTED, neighbours + len(f) // _KNOWN_PER_PREDICTED)
    ranks = rank(f)
    predictions = (
        _by_local_planes(ranks, points, family, count, neighbours),
        rank(_by_quadratic(f, points, family % 2, count)),
    )
    misses = [abs(prediction - ranks[:count]) for prediction in predictions]
    return min(float(np.median(miss)) for miss in misses) / _ERROR_OF_A_GUESS


def _by_local_planes(
    values: Array, points: Array, family: Array, count: int, neighbours: int
) -> Array:
    """The predictions at the first `count` points."""
    # Sorted so, each family is one slice, which is quick to leave out.
    order = family.astype(np.min_scalar_type(_MOST_KNOWN)).argsort(kind="stable")
    edges, known = [0, *np.bincount(family).cumsum().tolist()], points.take(order, axis=0)
    left, right = distance_factors(points[:count], known)
    distance = left.astype(np.float32) @ right.astype(np.float32)
    for row, own in zip(distance, family.tolist(), strict=False):
        row[edges[own] : edges[own + 1]] = np.inf
    return by_nearest_plane(points[:count], known, values[order], distance, neighbours).clip(0, 1)


def plane_neighbours(dimension: int) -> int:
    return max(_FEWEST_NEIGHBOURS, _NEIGHBOURS_PER_PARAMETER * dimension)


def by_nearest_plane(
    targets: Array, points: Array, values: Array, distance: Array, neighbours: int
) -> Array:
    """At each target, the plane that fits the values of its nearest points.

    `distance` is (target, point), and is overwritten.
    """
    nearest = _take_least(distance, neighbours)
    offsets = points[nearest] - targets[:, None]
    terms = np.concatenate([np.ones((len(targets), neighbours, 1)), offsets], axis=2)
    gram = terms.mT @ terms + _RIDGE * np.eye(terms.shape[2])
    return np.asarray(np.linalg.solve(gram, terms.mT @ values[nearest][:, :, None])[:, 0, 0])


def _take_least(table: Array, count: int) -> Array:
    """(row, count): the columns of each row's least entries, which are overwritten.

    For so few, one pass for each is several times faster than a partition.
    """
    rows, columns = np.arange(len(table)), np.empty((len(table), count), int)
    for place in range(count):
        columns[:, place] = table.argmin(axis=1)
        table[rows, columns[:, place]] = np.inf
    return columns


def _by_quadratic(f: Array, points: Array, half: Array, count: int) -> Array:
    """The predictions at the first `count` points, each by a fit to the half that it is not in."""
    f, half = f[:_MOST_FOR_QUADRATIC], half[:_MOST_FOR_QUADRATIC]
    terms = polynomial.monomials(points[:_MOST_FOR_QUADRATIC], 2)
    even, odd = (polynomial.least_squares(terms[:, half == h], f[half == h]) for h in (0, 1))
    by_odd, by_even = odd @ terms[:, :count], even @ terms[:, :count]
    return np.asarray(np.where(half[:count] == 0, by_odd, by_even))
