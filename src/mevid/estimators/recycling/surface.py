"""A polynomial fitted to f in each basin: the quadratic of a Gaussian peak, and its corrections."""

from dataclasses import dataclass

import numpy as np

from mevid.estimators.common import polynomial
from mevid.estimators.common.gaussian import Gaussian
from mevid.support.arrays import Array

_MOST_BASINS = 8
_MOST_DEGREE = 6
_MOST_TERMS = 600
_POINTS_PER_TERM = 5
_POINTS_TO_GROUP = 800
# A higher degree must cut the misfit by this factor to be taken.
_WORTHWHILE = 0.8
_EXACT = 1e-7
_LOWEST_POINTS = 30


@dataclass(frozen=True)
class Basin:
    """f near one minimum, valid inside the ellipsoid that holds the fitted points."""

    frame: Gaussian
    reach: float
    degree: int
    coefficients: Array
    """(2, term): the mean of the fits to two halves of the points, and half their difference."""
    misfit: float
    """The root-mean-square error at the lowest points, each held out of its fit."""

    def evaluate(self, points: Array) -> Array:
        return polynomial.evaluate(self.coefficients, self.frame.whitened(points), self.degree)


@dataclass(frozen=True)
class Surface:
    """Stands in for f wherever it lies below `ceiling`."""

    basins: list[Basin]
    ceiling: float

    def owner(self, points: Array) -> Array:
        """The index of the basin that each point lies in, or -1."""
        depth = np.array([b.frame.squared_distance(points) / b.reach for b in self.basins])
        return np.where(depth.min(axis=0) <= 1, depth.argmin(axis=0) if len(depth) > 1 else 0, -1)

    def evaluate(self, points: Array, only: int | None = None) -> Array:
        """(2, point): the surface, infinite where it is not valid, and its uncertainty."""
        values, owner = np.full((2, len(points)), np.inf), self.owner(points)
        for index, basin in enumerate(self.basins):
            if only in (None, index):
                members = np.flatnonzero(owner == index)
                value, half_difference = basin.evaluate(points[members])
                values[0, members] = np.where(value < self.ceiling, value, np.inf)
                values[1, members] = np.abs(half_difference) + basin.misfit
        return values


def fewest_points(dimension: int) -> int:
    return max(100, _POINTS_PER_TERM * polynomial.term_count(dimension, 2))


def fit(points: Array, f: Array, ceiling: float) -> Surface | None:
    """Fit to points in order of rising f, which should reach somewhat above `ceiling`."""
    group = _basin_of_each(points)
    basins = []
    for index in range(min(group.max() + 1, _MOST_BASINS)):
        members = group == index
        if f[members][0] < ceiling and (basin := _fit_basin(points[members], f[members])):
            basins.append(basin)
    return Surface(basins, ceiling) if basins else None


def _squared_distances(points: Array, others: Array) -> Array:
    squares = np.square(points).sum(axis=1)[:, None] - 2 * points @ others.T
    return np.asarray(squares + np.square(others).sum(axis=1))


def _basin_of_each(points: Array) -> Array:
    """Number the basins, deepest first. A basin's head is lower than all of its neighbours."""
    some = points[:: 1 + len(points) // _POINTS_TO_GROUP]
    distance = _squared_distances(some, some)
    to_lower = np.where(np.tri(len(some), k=-1, dtype=bool), distance, np.inf)
    link = to_lower.argmin(axis=1)
    nearer = np.count_nonzero(distance < to_lower.min(axis=1)[:, None], axis=1)
    heads = np.flatnonzero(nearer >= min(16 + 2 * points.shape[1], len(some)))
    if len(heads) < 2:
        return np.zeros(len(points), int)
    link[heads] = heads
    for _ in range(len(some).bit_length()):
        link = link[link]
    return np.asarray(np.searchsorted(heads, link)[_squared_distances(points, some).argmin(axis=1)])


def _fit_basin(points: Array, f: Array) -> Basin | None:
    """Raise the degree for as long as it predicts held-out points better."""
    dimension = points.shape[1]
    if len(points) < 3 * polynomial.term_count(dimension, 2) or f[0] == f[-1]:
        return None
    try:
        frame = Gaussian.fit(points)
    except np.linalg.LinAlgError:
        return None
    standard, excess = frame.whitened(points), f - f[0]
    # Generous, since a minimum in a corner of the region lies outside the cloud of points.
    reach = 1.7 * float(np.square(standard).sum(axis=1).max())
    # Cold temperatures magnify errors at the bottom, so low points count for more.
    weight = 1 / (excess + 0.1 * excess[-1])
    best, least = None, np.inf
    for degree in range(2, _MOST_DEGREE + 1):
        count = polynomial.term_count(dimension, degree)
        if degree > 2 and count > min(_MOST_TERMS, len(points) / _POINTS_PER_TERM):
            break
        terms = polynomial.monomials(standard, degree) * weight
        even, odd = (
            polynomial.least_squares(terms[:, h::2], (excess * weight)[h::2]) for h in (0, 1)
        )
        missed = np.where(np.arange(len(f)) % 2, even @ terms, odd @ terms) - excess * weight
        score = np.sqrt(np.mean(missed**2))
        if score < _WORTHWHILE * least:
            coefficients = np.array([even + odd, even - odd]) / 2
            coefficients[0, 0] += f[0]
            misfit = np.sqrt(np.mean((missed / weight)[:_LOWEST_POINTS] ** 2))
            best, least = Basin(frame, reach, degree, coefficients, float(misfit)), score
        # A symmetric peak gains nothing from an odd degree, so only an even one can end the search.
        elif degree % 2 == 0:
            break
        if least < _EXACT:
            break
    return best
