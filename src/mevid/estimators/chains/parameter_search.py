"""Telling from a chain's own numbers which of its columns are the sampled parameters."""

import numpy as np

from mevid.estimators.common import polynomial
from mevid.estimators.common.gaussian import Gaussian
from mevid.support.arrays import Array

_ROWS = 1500
_MOST_COLUMNS = 40
_MOST_TERMS = 300
_EXACT = 1e-4
_NORMALISED = 2e-3


def _distinct_rows(columns: Array, *more: Array) -> list[Array]:
    rows = np.arange(0, len(columns), 1 + len(columns) // (4 * _ROWS))
    rows = rows[np.append(True, np.diff(columns[rows], axis=0).any(axis=1))]
    return [array[rows[:: 1 + len(rows) // _ROWS]] for array in (columns, *more)]


def gaussian_prior(columns: Array, log_prior: Array) -> dict[int, bool]:
    """The columns in which `log_prior` is exactly a normalised Gaussian, or nothing.

    Each maps to whether it is the column's logarithm that is Gaussian.
    """
    positive = columns.min(axis=0) > 0
    columns, log_prior = _distinct_rows(columns, log_prior)
    usable = np.flatnonzero(np.isfinite(columns).all(axis=0) & (np.ptp(columns, axis=0) > 0))
    if not 0 < len(usable) <= _MOST_COLUMNS or not np.ptp(log_prior) > 0:
        return {}
    # Independent Gaussians first: there are far fewer terms to fit.
    for correlated in (False, True) if len(usable) <= 12 else (False,):
        if len(columns) < 3 * (
            polynomial.term_count(len(usable), 2) if correlated else 2 * len(usable) + 1
        ):
            break

        def fit(choice: dict[int, bool], correlated: bool = correlated) -> tuple[float, float]:
            values = [
                np.log(columns[:, c]) if is_log else columns[:, c] for c, is_log in choice.items()
            ]
            return _quadratic_fit(np.array(values).T, log_prior, correlated)

        choice = {int(column): bool(positive[column]) for column in usable}
        misfit = fit(choice)[0]
        for column in [*np.flatnonzero(positive & np.isin(range(len(positive)), usable))] * 2:
            other = choice | {int(column): not choice[column]}
            if (other_misfit := fit(other)[0]) < misfit:
                choice, misfit = other, other_misfit
        if misfit > _EXACT:
            continue
        # A derived column can stand in for a sampled one, so several orders of dropping are tried.
        for order in (np.roll(usable[::-1], turn) for turn in range(min(len(usable), 8))):
            kept = choice
            for column in order:
                fewer = {c: is_log for c, is_log in kept.items() if c != column}
                if fewer and fit(fewer)[0] < max(3 * misfit, 1e-9):
                    kept = fewer
            if abs(fit(kept)[1]) < _NORMALISED:
                return kept
    return {}


def _quadratic_fit(points: Array, log_density: Array, correlated: bool) -> tuple[float, float]:
    """The relative misfit of a quadratic, and the log of the integral of its exponential."""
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
    if curvatures.min() <= 1e-12 * abs(curvatures.max()):
        return misfit, np.inf
    peak = coefficients[0] + slope @ np.linalg.solve(precision, slope) / 2
    return misfit, float(peak + np.log(2 * np.pi / curvatures).sum() / 2 + np.log(scale).sum())


def is_free(column: Array, others: Array, log_posterior: Array) -> bool:
    """Whether a column varies on its own, rather than being computed from the others.

    What a polynomial in the others leaves of a free column is as different at neighbouring draws
    as anywhere, and is either large or felt by the posterior.
    """
    values, log_posterior = _distinct_rows(np.column_stack([others, column]), log_posterior)
    others, column = values[:, :-1], values[:, -1]
    if not np.isfinite(column).all() or np.ptp(column) == 0:
        return False
    if not others.shape[1]:
        return True
    standard = Gaussian.fit(others).whitened(others)
    most = min(_MOST_TERMS, len(column) / 4)
    degree = max([1, *(d for d in (2, 3) if polynomial.term_count(others.shape[1], d) <= most)])
    terms = polynomial.monomials(standard, degree)
    left, posterior_left = (
        y - polynomial.least_squares(terms, y - y.mean()) @ terms - y.mean()
        for y in (column, log_posterior)
    )
    if left.std() < 1e-5 * column.std():
        return False
    distance = np.square(standard).sum(axis=1) - 2 * standard @ standard.T
    # Rows close in time are alike because the chain is slow, so they are not compared.
    time = np.arange(len(column))
    distance[np.abs(time[:, None] - time) <= len(column) // 50] = np.inf
    roughness = np.median(np.abs(left - left[distance.argmin(axis=1)]))
    is_rough = roughness > 0.6 * np.median(np.abs(left - np.roll(left, len(left) // 2)))
    is_narrow = posterior_left.std() > 0 and np.corrcoef(left**2, posterior_left)[0, 1] < -0.4
    return bool(is_rough and (left.std() > 0.3 * column.std() or is_narrow))


def is_felt(column: Array, others: Array, log_posterior: Array) -> bool:
    """Whether a column tells something of the posterior that the others do not."""
    values, log_posterior = _distinct_rows(np.column_stack([others, column]), log_posterior)
    standard, centred = Gaussian.fit(values).whitened(values), log_posterior - log_posterior.mean()
    is_small = 4 * polynomial.term_count(values.shape[1], 2) < len(values)
    left = []
    for points in (standard[:, :-1], standard):
        squares = np.vstack([np.ones(len(points)), points.T, points.T**2])
        terms = polynomial.monomials(points, 2) if is_small else squares
        misfit = centred - polynomial.least_squares(terms, centred) @ terms
        left.append(misfit @ misfit / max(len(points) - len(terms), 1))
    return bool(left[0] - left[1] > 0.03)


def is_uniform(column: Array) -> bool:
    """Roughly, as a parameter is that has a flat prior and no effect."""
    ordered = np.sort(column)
    return bool(
        np.abs((ordered - ordered[0]) / np.ptp(ordered) - np.linspace(0, 1, len(ordered))).max()
        < 0.15
    )


def has_discrete_or_derived(points: Array) -> bool:
    """Whether a column takes only a few values, or is exactly a polynomial in the others."""
    (points,) = _distinct_rows(points)
    if any(
        len(np.unique(column)) < len(points) / 20 and (column % 1 == 0).all() for column in points.T
    ):
        return True
    if not 1 < points.shape[1] <= 12 or len(points) < 4 * polynomial.term_count(points.shape[1], 2):
        return False
    standard = (points - points.mean(axis=0)) / points.std(axis=0)
    for index, column in enumerate(standard.T):
        terms = polynomial.monomials(np.delete(standard, index, axis=1), 2)
        if (column - polynomial.least_squares(terms, column) @ terms).std() < 1e-5:
            return True
    return False
