"""A polynomial fitted to f in each basin: the quadratic of a Gaussian peak, and its corrections."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mevid.estimators.common import polynomial
from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.recycling.basins import basin_of_each
from mevid.support.arrays import Array

# A convention: these bound the cost of a fit.
_MOST_BASINS = 8
_MOST_DEGREE = 6
_MOST_TERMS = 600
# A convention: the points that a fit needs. Each half of them must still determine every term.
_FEWEST_POINTS = 100
_POINTS_PER_TERM = 5
_POINTS_PER_QUADRATIC_TERM = 3

# A convention: these shape the fit, whose error is measured on held-out points in any case.
# A higher degree must cut the held-out error by this factor to be taken.
_WORTHWHILE = 0.8
# Cold temperatures magnify errors at the bottom, so low points count for more. This share of the
# range of f keeps their weight finite.
_WEIGHT_OFFSET = 0.1
# A basin reaches this many times the largest squared distance of its points, since a minimum in a
# corner of the region lies outside their cloud.
_REACH = 1.7

# Tuned on benchmarks/odatse_problems.py: the misfit is measured at this many of the lowest points.
_LOWEST_POINTS = 30


@dataclass(frozen=True)
class Basin:
    """f near one minimum, valid inside the ellipsoid that holds the fitted points."""

    frame: Gaussian
    reach: float
    """The ellipsoid's squared Mahalanobis radius in `frame`."""
    degree: int
    coefficients: Array
    """(2, term): the mean of the fits to two halves of the points, and half their difference."""
    misfit: float
    """The root-mean-square error at the lowest points, each held out of its fit."""

    def evaluate(self, standard: Array) -> Array:
        """(2, point): the polynomials of both rows of `coefficients`, at whitened points."""
        return polynomial.evaluate(self.coefficients, standard, self.degree)


@dataclass(frozen=True)
class Surface:
    """Stands in for f wherever it lies below `ceiling`."""

    basins: list[Basin]
    ceiling: float

    @cached_property
    def _frames(self) -> tuple[Array, Array, Array]:
        """The means, whitening matrices and reaches of all the basins, each as one array."""
        fields = (
            (one.frame.mean[:, None], one.frame.whitening, [one.reach]) for one in self.basins
        )
        mean, whitening, reach = map(np.array, zip(*fields, strict=True))
        return mean, whitening, reach

    def evaluate(self, points: Array, only: int | None = None) -> Array:
        """(2, point): the surface, infinite where it is not valid, and its uncertainty.

        The uncertainty is half the gap between the two half fits, plus the basin's misfit.
        `points` is (point, parameter). With `only`, the other basins count as not valid.
        """
        mean, whitening, reach = self._frames
        whitened = whitening @ np.subtract(points.T, mean, order="C")
        depth = np.einsum("bij,bij->bj", whitened, whitened) / reach
        # A point belongs to the basin in which it lies deepest, if it is within that one's reach.
        least, values = depth.min(axis=0, initial=1), np.full((2, len(points)), np.inf)
        for index in range(len(self.basins)) if only is None else [only]:
            basin, members = self.basins[index], np.flatnonzero(depth[index] == least)
            value, half_difference = basin.evaluate(whitened[index].take(members, axis=1).T)
            values[0][members] = np.where(value < self.ceiling, value, np.inf)
            values[1][members] = np.abs(half_difference) + basin.misfit
        return values


def fewest_points(dimension: int) -> int:
    return max(_FEWEST_POINTS, _POINTS_PER_TERM * polynomial.term_count(dimension, 2))


def fit(points: Array, f: Array, ceiling: float) -> Surface | None:
    """A polynomial in each basin that reaches below `ceiling`, or None if none can be fitted.

    `points` is (point, parameter) and `f` is (point), in order of rising f, which should reach
    somewhat above `ceiling`. With a quadratic g, the integral of exp(-beta g) is close to Laplace's
    approximation.
    """
    group = basin_of_each(points)
    basins = []
    for index in range(min(group.max() + 1, _MOST_BASINS)):
        members = group == index
        if f[members][0] < ceiling and (basin := _fit_basin(points[members], f[members])):
            basins.append(basin)
    return Surface(basins, ceiling) if basins else None


def _fit_basin(points: Array, f: Array) -> Basin | None:
    """Weighted least squares, with the degree chosen by two-fold cross-validation.

    The fit minimises the sum of ((g - f) / (f - min f + 0.1 (max f - min f)))^2, once for the even
    points and once for the odd ones. The weights and the rule for stopping are mevid's own.
    """
    dimension = points.shape[1]
    fewest = _POINTS_PER_QUADRATIC_TERM * polynomial.term_count(dimension, 2)
    if len(points) < fewest or f[0] == f[-1]:
        return None
    try:
        frame = Gaussian.fit(points)
    except np.linalg.LinAlgError:
        return None
    standard, excess = frame.whitened(points), f - f[0]
    reach = _REACH * float(np.square(standard).sum(axis=1).max())
    weight = 1 / (excess + _WEIGHT_OFFSET * excess[-1])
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
        if least < polynomial.EXACT:
            break
    return best
