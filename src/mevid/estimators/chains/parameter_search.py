"""Telling from a chain's own numbers which of its columns are the sampled parameters.

All of these rules are mevid's own. Tables are (draw, column), and single columns are (draw).
"""

from itertools import product

import numpy as np

from mevid.estimators.common import polynomial
from mevid.estimators.common.gaussian import Gaussian
from mevid.estimators.common.points import has_moved, squared_distances
from mevid.support.arrays import Array

# Numerical: these bound the cost. Rows are thinned to a few times `_ROWS` before repeats go.
_ROWS = 1500
_OVERSAMPLING = 4
_MOST_COLUMNS_FOR_PAIRS = 12
_MOST_TERMS = 300

# Numerical: a column is a polynomial if the fit leaves only this share of it, which is rounding.
_EXACT_COLUMN = 1e-5

# A convention: the rows that a fit needs for each of its terms.
_ROWS_PER_TERM = 4
# A convention: the limits in `is_free`. Roughness is 1 for a free column and near 0 for a smooth
# function. Rows within 1 / 50 of the chain are alike because it is slow, and are not compared.
_LEAST_ROUGHNESS = 0.6
_LEAST_RESIDUAL_SHARE = 0.3
_NARROW_CORRELATION = -0.4
_TIME_WINDOWS = 50
# A convention: the variance of the log posterior that a column must explain. A parameter with a
# Gaussian posterior explains 0.5.
_LEAST_EXPLAINED = 0.03
# A convention: a column of whole numbers is discrete if it has more rows than this for each value.
_ROWS_PER_DISCRETE_VALUE = 20


def _residual(terms: Array, values: Array, offset: float = 0.0) -> Array:
    """What a least-squares fit in (term, row) leaves of `values` less `offset`."""
    return np.asarray(values - polynomial.least_squares(terms, values - offset) @ terms - offset)


def distinct_rows(columns: Array, *more: Array) -> list[Array]:
    """An even sample of the rows of each array, without those where the chain stood still."""
    rows = np.arange(0, len(columns), 1 + len(columns) // (_OVERSAMPLING * _ROWS))
    rows = rows[has_moved(columns[rows])]
    return [array[rows[:: 1 + len(rows) // _ROWS]] for array in (columns, *more)]


def is_free(column: Array, others: Array, log_posterior: Array) -> bool:
    """Whether a column varies on its own, rather than being computed from the others.

    A polynomial in `others`, of degree up to 3, is fitted to the column. Its residual e must be
    rough, which no smooth function of the others is:

        median |e - e at the nearest draw in `others`|  >  0.6 median |e - e half a chain later|

    It must also be large beside the column's spread, or else be held narrow by the posterior, so
    that the residual of the log posterior falls as e^2 rises.
    """
    values, log_posterior = distinct_rows(np.column_stack([others, column]), log_posterior)
    others, column = values[:, :-1], values[:, -1]
    if not np.isfinite(column).all() or np.ptp(column) == 0:
        return False
    if not others.shape[1]:
        return True
    standard = Gaussian.fit(others).whitened(others)
    terms = _affordable_monomials(standard)
    residual, posterior_residual = (_residual(terms, y, y.mean()) for y in (column, log_posterior))
    if residual.std() < _EXACT_COLUMN * column.std():
        return False
    distance = squared_distances(standard, standard)
    time = np.arange(len(column))
    distance[np.abs(time[:, None] - time) <= len(column) // _TIME_WINDOWS] = np.inf
    to_nearest = np.median(np.abs(residual - residual[distance.argmin(axis=1)]))
    to_any = np.median(np.abs(residual - np.roll(residual, len(residual) // 2)))
    is_large = residual.std() > _LEAST_RESIDUAL_SHARE * column.std()
    is_narrow = (
        posterior_residual.std() > 0
        and np.corrcoef(residual**2, posterior_residual)[0, 1] < _NARROW_CORRELATION
    )
    return bool(to_nearest > _LEAST_ROUGHNESS * to_any and (is_large or is_narrow))


def affects_posterior(column: Array, others: Array, log_posterior: Array) -> bool:
    """Whether a column tells something of the posterior that the others do not.

    A quadratic is fitted to `log_posterior` without the column and with it, and the residual
    variances are compared. Cross terms are left out if there are too few rows for them.
    """
    values, log_posterior = distinct_rows(np.column_stack([others, column]), log_posterior)
    standard, centred = Gaussian.fit(values).whitened(values), log_posterior - log_posterior.mean()
    is_small = _ROWS_PER_TERM * polynomial.term_count(values.shape[1], 2) < len(values)
    variances = []
    for points in (standard[:, :-1], standard):
        squares = np.vstack([np.ones(len(points)), points.T, points.T**2])
        terms = polynomial.monomials(points, 2) if is_small else squares
        residual = _residual(terms, centred)
        variances.append(residual @ residual / max(len(points) - len(terms), 1))
    return bool(variances[0] - variances[1] > _LEAST_EXPLAINED)


def has_discrete_or_derived(points: Array) -> bool:
    """Whether a column takes only a few whole values, or is exactly a quadratic in the others."""
    (points,) = distinct_rows(points)
    few = len(points) / _ROWS_PER_DISCRETE_VALUE
    if any(len(np.unique(column)) < few and (column % 1 == 0).all() for column in points.T):
        return True
    fewest_rows = _ROWS_PER_TERM * polynomial.term_count(points.shape[1], 2)
    if not 1 < points.shape[1] <= _MOST_COLUMNS_FOR_PAIRS or len(points) < fewest_rows:
        return False
    standard = (points - points.mean(axis=0)) / points.std(axis=0)
    for index, column in enumerate(standard.T):
        terms = polynomial.monomials(np.delete(standard, index, axis=1), 2)
        if _residual(terms, column).std() < _EXACT_COLUMN:
            return True
    return False


def is_computed(column: Array, others: Array) -> bool:
    """Whether a column is constant, or exactly a polynomial in the others.

    The logarithms are tried too, of the column and of those others that are positive.
    """
    (values,) = distinct_rows(np.column_stack([others, column]))
    if not np.isfinite(values).all():
        return False
    if not np.ptp(values[:, -1]):
        return True
    is_positive = values.min(axis=0) > 0
    logs = np.where(is_positive, np.log(np.where(is_positive, values, 1)), values)
    for inputs, output in product((values[:, :-1], logs[:, :-1]), (values[:, -1], logs[:, -1])):
        terms = _affordable_monomials((inputs - inputs.mean(axis=0)) / inputs.std(axis=0))
        if _residual(terms, output, output.mean()).std() < _EXACT_COLUMN * output.std():
            return True
    return False


def _affordable_monomials(standard: Array) -> Array:
    """Those of the highest degree, up to 3, for which there are enough rows."""
    most = min(_MOST_TERMS, len(standard) / _ROWS_PER_TERM)
    degree = max([1, *(d for d in (2, 3) if polynomial.term_count(standard.shape[1], d) <= most)])
    return polynomial.monomials(standard, degree)
