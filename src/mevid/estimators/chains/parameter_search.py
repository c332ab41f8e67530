"""Telling from a chain's own numbers which of its columns are the sampled parameters.

All of these rules are mevid's own. Tables are (draw, column), and single columns are (draw).
"""

import numpy as np

from mevid.estimators.common import polynomial
from mevid.estimators.common.gaussian import Gaussian
from mevid.support.arrays import Array

# Numerical: these bound the cost. Rows are thinned to a few times `_ROWS` before repeats go.
_ROWS = 1500
_OVERSAMPLING = 4
_MOST_COLUMNS = 40
_MOST_COLUMNS_FOR_PAIRS = 12
_MOST_TERMS = 300
_MOST_DROPPING_ORDERS = 8
_LOGARITHM_PASSES = 2

# Numerical: these allow for the rounding of a log's printed digits.
# A prior is a quadratic, and a column a polynomial, if the fit leaves only this share of it.
_EXACT_PRIOR = 1e-4
_EXACT_COLUMN = 1e-5
# A prior is normalised if the log of its integral is this close to 0.
_NORMALISED = 2e-3
# A column is not needed if dropping it leaves the misfit below this multiple, or below the floor.
_MISFIT_GROWTH = 3
_MISFIT_FLOOR = 1e-9
# A curvature below this share of the largest is 0.
_FLAT = 1e-12

# A convention: the rows that a fit needs for each of its terms.
_ROWS_PER_PRIOR_TERM = 3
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
# A convention: the Kolmogorov distance from a uniform distribution, generous for slow chains.
_UNIFORM_WITHIN = 0.15
# A convention: a column of whole numbers is discrete if it has more rows than this for each value.
_ROWS_PER_DISCRETE_VALUE = 20


def _residual(terms: Array, values: Array, offset: float = 0.0) -> Array:
    """What a least-squares fit in (term, row) leaves of `values` less `offset`."""
    return np.asarray(values - polynomial.least_squares(terms, values - offset) @ terms - offset)


def _distinct_rows(columns: Array, *more: Array) -> list[Array]:
    """An even sample of the rows of each array, without those where the chain stood still."""
    rows = np.arange(0, len(columns), 1 + len(columns) // (_OVERSAMPLING * _ROWS))
    rows = rows[np.append(True, np.diff(columns[rows], axis=0).any(axis=1))]
    return [array[rows[:: 1 + len(rows) // _ROWS]] for array in (columns, *more)]


def gaussian_prior(columns: Array, log_prior: Array) -> dict[int, bool]:
    """The columns in which `log_prior` is exactly a normalised Gaussian, or nothing.

    Each maps to whether it is the column's logarithm that is Gaussian. A quadratic is fitted to
    `log_prior`, and the columns that it does not need are dropped. It must then fit to rounding,
    and its exponential must integrate to 1.
    """
    positive = columns.min(axis=0) > 0
    columns, log_prior = _distinct_rows(columns, log_prior)
    usable = np.flatnonzero(np.isfinite(columns).all(axis=0) & (np.ptp(columns, axis=0) > 0))
    if not 0 < len(usable) <= _MOST_COLUMNS or not np.ptp(log_prior) > 0:
        return {}
    # Independent Gaussians first: there are far fewer terms to fit.
    for correlated in (False, True) if len(usable) <= _MOST_COLUMNS_FOR_PAIRS else (False,):
        term_count = polynomial.term_count(len(usable), 2) if correlated else 2 * len(usable) + 1
        if len(columns) < _ROWS_PER_PRIOR_TERM * term_count:
            break

        def fit(choice: dict[int, bool], correlated: bool = correlated) -> tuple[float, float]:
            values = [
                np.log(columns[:, c]) if is_log else columns[:, c] for c, is_log in choice.items()
            ]
            return _quadratic_fit(np.array(values).T, log_prior, correlated)

        choice = {int(column): bool(positive[column]) for column in usable}
        misfit = fit(choice)[0]
        for column in [*usable[positive[usable]]] * _LOGARITHM_PASSES:
            other = choice | {int(column): not choice[column]}
            if (other_misfit := fit(other)[0]) < misfit:
                choice, misfit = other, other_misfit
        if misfit > _EXACT_PRIOR:
            continue
        # A derived column can stand in for a sampled one, so several orders of dropping are tried.
        for turn in range(min(len(usable), _MOST_DROPPING_ORDERS)):
            kept = choice
            for column in np.roll(usable[::-1], turn):
                fewer = {c: is_log for c, is_log in kept.items() if c != column}
                if fewer and fit(fewer)[0] < max(_MISFIT_GROWTH * misfit, _MISFIT_FLOOR):
                    kept = fewer
            if abs(fit(kept)[1]) < _NORMALISED:
                return kept
    return {}


def _quadratic_fit(points: Array, log_density: Array, correlated: bool) -> tuple[float, float]:
    """The relative misfit of a quadratic, and the log of the integral of its exponential.

    For c + b z - z P z / 2, that is c + b P^-1 b / 2 + log det(2 pi P^-1) / 2, plus the logs of the
    scales of z. It is infinite unless P is positive definite.
    """
    dimension, scale = points.shape[1], points.std(axis=0)
    standard = (points - points.mean(axis=0)) / scale
    rows, others = np.triu_indices(dimension) if correlated else np.diag_indices(dimension)
    terms = np.column_stack(
        [np.ones(len(points)), standard, standard[:, rows] * standard[:, others]]
    )
    coefficients = np.linalg.lstsq(terms, log_density)[0]
    misfit = float((terms @ coefficients - log_density).std() / log_density.std())
    precision = np.zeros((dimension, dimension))
    precision[rows, others] = -coefficients[1 + dimension :]
    precision += precision.T
    curvatures, slope = np.linalg.eigvalsh(precision), coefficients[1 : 1 + dimension]
    if curvatures.min() <= _FLAT * abs(curvatures.max()):
        return misfit, np.inf
    peak = coefficients[0] + slope @ np.linalg.solve(precision, slope) / 2
    return misfit, float(peak + np.log(2 * np.pi / curvatures).sum() / 2 + np.log(scale).sum())


def is_free(column: Array, others: Array, log_posterior: Array) -> bool:
    """Whether a column varies on its own, rather than being computed from the others.

    A polynomial in `others`, of degree up to 3, is fitted to the column. Its residual e must be
    rough, which no smooth function of the others is:

        median |e - e at the nearest draw in `others`|  >  0.6 median |e - e half a chain later|

    It must also be large beside the column's spread, or else be held narrow by the posterior, so
    that the residual of the log posterior falls as e^2 rises.
    """
    values, log_posterior = _distinct_rows(np.column_stack([others, column]), log_posterior)
    others, column = values[:, :-1], values[:, -1]
    if not np.isfinite(column).all() or np.ptp(column) == 0:
        return False
    if not others.shape[1]:
        return True
    standard = Gaussian.fit(others).whitened(others)
    most = min(_MOST_TERMS, len(column) / _ROWS_PER_TERM)
    degree = max([1, *(d for d in (2, 3) if polynomial.term_count(others.shape[1], d) <= most)])
    terms = polynomial.monomials(standard, degree)
    residual, posterior_residual = (_residual(terms, y, y.mean()) for y in (column, log_posterior))
    if residual.std() < _EXACT_COLUMN * column.std():
        return False
    distance = np.square(standard).sum(axis=1) - 2 * standard @ standard.T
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
    values, log_posterior = _distinct_rows(np.column_stack([others, column]), log_posterior)
    standard, centred = Gaussian.fit(values).whitened(values), log_posterior - log_posterior.mean()
    is_small = _ROWS_PER_TERM * polynomial.term_count(values.shape[1], 2) < len(values)
    variances = []
    for points in (standard[:, :-1], standard):
        squares = np.vstack([np.ones(len(points)), points.T, points.T**2])
        terms = polynomial.monomials(points, 2) if is_small else squares
        residual = _residual(terms, centred)
        variances.append(residual @ residual / max(len(points) - len(terms), 1))
    return bool(variances[0] - variances[1] > _LEAST_EXPLAINED)


def is_uniform(column: Array) -> bool:
    """Whether it is roughly uniform over its range, as with a flat prior and no effect."""
    ordered = np.sort(column)
    gaps = (ordered - ordered[0]) / np.ptp(ordered) - np.linspace(0, 1, len(ordered))
    return bool(np.abs(gaps).max() < _UNIFORM_WITHIN)


def has_discrete_or_derived(points: Array) -> bool:
    """Whether a column takes only a few whole values, or is exactly a quadratic in the others."""
    (points,) = _distinct_rows(points)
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
