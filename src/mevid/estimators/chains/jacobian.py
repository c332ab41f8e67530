"""Whether a difference between two log densities is just the Jacobian of a sampler's transforms.

Stan, PyMC and NumPyro sample a bounded x through an unbounded u, and add log |dx/du| to their
density. These are the values of |dx/du|:

    no bound           1
    one bound, a       |x - a|
    two, a and b       (x - a) (b - x) / (b - a)
    a simplex          the product of its elements, times a constant

The tests are mevid's own. `points` is (draw, column), and `difference` is (draw).
"""

import numpy as np

from mevid.estimators.common import polynomial
from mevid.support.arrays import Array

# A convention: the rows that a fit needs for each of its terms, and those that it takes besides.
_ROWS_PER_TERM, _SPARE_ROWS = 3, 200
_ROWS_PER_COLUMN = 2 * _ROWS_PER_TERM + 1
# Numerical: a value that was printed close to its bound has lost the digits of its distance.
_EXACT_SHARE = 0.99
# Numerical: these bound the cost.
_MOST_TERMS, _MOST_COLUMNS_WITH_ANY_BOUNDS, _MOST_STEPS = 2000, 150, 60
# Numerical: a step may take this share of the way to a bound, and has converged below this size.
_DAMPING, _SMALLEST_STEP = 0.9, 1e-12


@np.errstate(all="ignore")
def offset_from_plain_bounds(points: Array, difference: Array, rounding: float) -> float:
    """c, if the difference is c + the log Jacobian of bounds at 0 and 1. Otherwise NaN.

    The difference is regressed on each log x and log (1 - x) that exists. With every coefficient
    rounded to 0 or 1, the residual must be constant to within `rounding`.
    """
    if _is_constant(difference, rounding):
        return float(np.median(difference))
    above = points.min(axis=0) > 0
    below = above & (points.max(axis=0) < 1)
    count = int(above.sum() + below.sum())
    if not 0 < count <= min(_MOST_TERMS, len(points) / _ROWS_PER_TERM):
        return np.nan
    terms = np.log(np.hstack([points[:, above], 1 - points[:, below]]))
    rows = _some_rows(len(points), count)
    centred = terms[rows] - terms[rows].mean(axis=0)
    slopes = polynomial.least_squares(centred.T, difference[rows] - difference[rows].mean())
    # The slope of a term that hardly varies is noise.
    is_used = (slopes > 0.5) & (np.ptp(terms, axis=0) > rounding)
    residual = difference - terms @ is_used
    return float(np.median(residual)) if _is_constant(residual, rounding) else np.nan


@np.errstate(all="ignore")
def offset_from_any_bounds(points: Array, difference: Array, rounding: float) -> float:
    """c, if the difference is c + the log Jacobian of any constant bounds. Otherwise NaN.

    For a bounded column, |dx/du| is a polynomial q0 + q1 x + q2 x^2 with q1^2 - 4 q0 q2 = 1. So
    Gauss-Newton fits a sum of log (1 + s z + t z^2) over the standardised columns z, and that
    condition gives the factor of each polynomial that is not constant.
    """
    count = min(points.shape[1], _MOST_COLUMNS_WITH_ANY_BOUNDS, len(points) // _ROWS_PER_COLUMN)
    if not count:
        return np.nan
    points = _most_related(points, difference, count)
    scale = points.std(axis=0)
    standard = (points - points.mean(axis=0)) / scale
    rows = _some_rows(len(points), 2 * count)
    slope, curvature = _fit_polynomials(standard[rows], difference[rows])
    terms = np.log(1 + slope * standard + curvature * standard**2)
    is_bounded = ~(np.ptp(terms, axis=0) <= rounding)
    log_factors = np.log(scale) - np.log(slope**2 - 4 * curvature) / 2
    residual = difference - terms.sum(axis=1) - log_factors[is_bounded].sum()
    return float(np.median(residual)) if _is_constant(residual, rounding) else np.nan


def _most_related(points: Array, difference: Array, count: int) -> Array:
    """The columns that could be the bounded ones, where there are too many to fit them all."""
    if count == points.shape[1]:
        return points
    rows = _some_rows(len(points), _MOST_TERMS)
    standard = (points[rows] - points[rows].mean(axis=0)) / points[rows].std(axis=0)
    centred = difference[rows] - difference[rows].mean()
    relation = (centred @ standard) ** 2 + (centred @ standard**2) ** 2 / 2
    return points[:, np.argsort(-relation)[:count]]


def _fit_polynomials(standard: Array, difference: Array) -> tuple[Array, Array]:
    """s and t for each column."""
    powers = np.array([standard, standard**2])
    coefficients = np.zeros((2, 1, standard.shape[1]))
    for _ in range(_MOST_STEPS):
        values = 1 + (coefficients * powers).sum(axis=0)
        residual = difference - np.log(values).sum(axis=1)
        gradients = np.hstack(list(powers / values))
        gradients -= gradients.mean(axis=0)
        step = polynomial.least_squares(gradients.T, residual - residual.mean())
        step = step.reshape(coefficients.shape)
        change = (step * powers).sum(axis=0) / values
        # Each polynomial must stay positive at every draw.
        coefficients += step * _DAMPING / np.maximum(-change.min(axis=0), _DAMPING)
        if abs(change).max() < _SMALLEST_STEP:
            break
    return coefficients[0, 0], coefficients[1, 0]


def _some_rows(rows: int, terms: int) -> slice:
    return slice(None, None, max(rows // (_ROWS_PER_TERM * terms + _SPARE_ROWS), 1))


def _is_constant(values: Array, rounding: float) -> bool:
    return bool(np.mean(abs(values - np.median(values)) <= rounding) >= _EXACT_SHARE)
