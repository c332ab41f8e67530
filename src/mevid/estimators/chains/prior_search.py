"""Proving from a logged prior which columns it is a density over, and on which scale.

If a prior of a common family fits the logged values to rounding, and integrates to 1, then no
parameter is missing from it, unless one with a uniform prior of width 1. The rule is mevid's own.
Each search returns the columns, with whether the density is over each one's logarithm, or nothing.
"""

import math
from enum import Enum
from itertools import product

import numpy as np

from mevid.estimators.chains.parameter_search import distinct_rows
from mevid.estimators.common import polynomial
from mevid.support.arrays import Array

# Numerical: these bound the cost.
_MOST_COLUMNS = 40
_MOST_CORRELATED_COLUMNS = 12
_MOST_DROPPING_ORDERS = 8
_LOGARITHM_PASSES = 2

# Numerical: these allow for the rounding of a log's printed digits.
# A fit is exact if it leaves only this share of the prior's variation.
_EXACT = 1e-4
# A prior is normalised if the log of its integral is this close to 0.
_NORMALISED = 2e-3
# A term is not needed if dropping it leaves the misfit below this multiple, or below the floor.
_MISFIT_GROWTH = 3
_MISFIT_FLOOR = 1e-9
# A curvature below this share of the largest is 0.
_FLAT = 1e-12

# A convention: the rows that a fit needs for each of its terms.
_ROWS_PER_TERM = 3


class _Family(Enum):
    """Each by the terms of its log density, among x, x^2, log x and (log x)^2."""

    EXPONENTIAL = (0,)
    NORMAL = (0, 1)
    GAMMA = (0, 2)
    LOG_NORMAL = (2, 3)
    ANY = (0, 1, 2, 3)


def proven_columns(columns: Array, log_prior: Array) -> dict[int, bool]:
    """For `columns` on (draw, column)."""
    positive = columns.min(axis=0) > 0
    columns, log_prior = distinct_rows(columns, log_prior)
    usable = np.flatnonzero(np.isfinite(columns).all(axis=0) & (np.ptp(columns, axis=0) > 0))
    if not 0 < len(usable) <= _MOST_COLUMNS or not np.ptp(log_prior) > 0:
        return {}
    given = columns[:, usable], positive[usable], log_prior
    found = _independent_priors(*given) or _correlated_gaussian(*given)
    return {int(usable[column]): is_log for column, is_log in found.items()}


def is_bare_kernel(points: Array, log_prior: Array) -> bool:
    """Whether the prior is a product of normal and exponential densities without their constants.

    Its logarithm is then 0 at its peak. `points` is (draw, parameter).
    """
    points, log_prior = distinct_rows(points, log_prior)
    count = points.shape[1]
    if len(points) < _ROWS_PER_TERM * (2 * count + 1) or not np.ptp(log_prior) > 0:
        return False
    mean, scale = points.mean(axis=0), points.std(axis=0)
    standard = ((points - mean) / scale).T
    terms = np.vstack([standard, standard**2, np.ones(len(points))])
    coefficients = polynomial.least_squares(terms, log_prior)
    rounding = _EXACT * log_prior.std()
    if (coefficients @ terms - log_prior).std() > rounding:
        return False
    slope, curvature = (coefficients * (abs(coefficients) > rounding))[:-1].reshape(2, count)
    peak = np.divide(-slope, 2 * curvature, out=-mean / scale, where=curvature < 0)
    return bool(abs(coefficients[-1] + slope @ peak + curvature @ peak**2) < _NORMALISED)


class _Fits:
    """Least-squares fits of the log prior by the terms of one family for each column."""

    def __init__(self, columns: Array, positive: Array, log_prior: Array) -> None:
        both = np.array([columns, np.log(np.where(positive, columns, 1))])
        self.mean = both.mean(axis=1)
        self.scale = np.where([np.ones_like(positive), positive], both.std(axis=1), 1)
        x, u = (both - self.mean[:, None]) / self.scale[:, None]
        terms = np.stack([x, x**2, u, u**2], axis=-1).reshape(len(columns), -1)
        # The triangular factor gives the same fits as the rows would, at a fraction of the cost.
        table = np.column_stack([terms, np.ones(len(terms)), log_prior])
        self._factor = np.asarray(np.linalg.qr(table, "r"))
        self._variation = log_prior.std() * math.sqrt(len(log_prior))

    def solve(self, families: dict[int, _Family]) -> tuple[Array, float]:
        """The coefficients, with the constant last, and the relative misfit."""
        used = [4 * column + term for column, family in families.items() for term in family.value]
        terms, values = self._factor[:, [*used, -2]], self._factor[:, -1]
        coefficients = np.linalg.lstsq(terms, values)[0]
        return coefficients, float(np.linalg.norm(terms @ coefficients - values) / self._variation)


def _independent_priors(columns: Array, positive: Array, log_prior: Array) -> dict[int, bool]:
    """All the terms are fitted, and then the columns and terms that are not needed are dropped."""
    everything = {c: _Family.ANY if p else _Family.NORMAL for c, p in enumerate(positive)}
    if len(columns) < _ROWS_PER_TERM * (1 + sum(len(f.value) for f in everything.values())):
        return {}
    fits = _Fits(columns, positive, log_prior)
    misfit = fits.solve(everything)[1]
    if misfit > _EXACT:
        return {}
    allowed = max(_MISFIT_GROWTH * misfit, _MISFIT_FLOOR)
    for order in _dropping_orders(len(everything)):
        kept = everything
        for column in order:
            fewer = {c: family for c, family in kept.items() if c != column}
            kept = fewer if fewer and fits.solve(fewer)[1] < allowed else kept
        for column in [c for c, family in kept.items() if family is _Family.ANY]:
            misfits = {f: fits.solve(kept | {column: f})[1] for f in _Family if f is not f.ANY}
            is_exponential = misfits[_Family.EXPONENTIAL] < allowed
            best = _Family.EXPONENTIAL if is_exponential else min(misfits, key=misfits.__getitem__)
            kept = kept | {column: best}
        if fits.solve(kept)[1] < allowed and (found := _normalised_scales(fits, kept)):
            return found
    return {}


def _dropping_orders(count: int) -> list[list[int]]:
    """A derived column can stand in for a sampled one, so several orders are tried."""
    turns = range(min(count, _MOST_DROPPING_ORDERS))
    return [np.roll(np.arange(count)[::-1], turn).tolist() for turn in turns]


def _normalised_scales(fits: _Fits, families: dict[int, _Family]) -> dict[int, bool]:
    """The scales on which the fit integrates to 1, if there is just one such choice.

    A program writes all the priors of one family alike, so the choice is made for each family.
    """
    *slopes, constant = fits.solve(families)[0].tolist()
    log_integrals = {family: np.zeros(2) for family in families.values()}
    for column, family in families.items():
        own = [slopes.pop(0) for _ in family.value]
        log_integrals[family] += _log_integrals(
            family, own, fits.mean[:, column], fits.scale[:, column]
        )
    choices = [
        dict(zip(log_integrals, are_logs, strict=True))
        for are_logs in product((False, True), repeat=len(log_integrals))
    ]
    normalised = [
        choice
        for choice in choices
        if abs(constant + sum(log_integrals[f][int(is_log)] for f, is_log in choice.items()))
        < _NORMALISED
    ]
    return {c: normalised[0][f] for c, f in families.items()} if len(normalised) == 1 else {}


def _log_integrals(family: _Family, slopes: list[float], mean: Array, scale: Array) -> list[float]:
    """log of the integral of exp(a column's terms), over x and over log x. Infinite if it diverges.

    `mean` and `scale` are those by which x and log x were standardised.
    """
    if family is _Family.NORMAL:
        return [_log_gaussian_integral(*slopes) + math.log(scale[0]), math.inf]
    if family is _Family.LOG_NORMAL:
        # dx = exp(mean + scale u) d log x
        over_x = _log_gaussian_integral(slopes[0] + scale[1], slopes[1]) + mean[1]
        return [one + math.log(scale[1]) for one in (over_x, _log_gaussian_integral(*slopes))]
    # The terms are offset + power log x - rate x.
    rate = -slopes[0] / scale[0]
    power = slopes[1] / scale[1] if family is _Family.GAMMA else 0.0
    offset = rate * mean[0] - power * mean[1]
    return [
        offset + math.lgamma(shape) - shape * math.log(rate) if min(rate, shape) > 0 else math.inf
        for shape in (power + 1, power)
    ]


def _log_gaussian_integral(slope: float, curvature: float) -> float:
    """log of the integral of exp(slope z + curvature z^2)."""
    if not curvature < 0:
        return math.inf
    return math.log(-math.pi / curvature) / 2 - slope**2 / (4 * curvature)


def _correlated_gaussian(columns: Array, positive: Array, log_prior: Array) -> dict[int, bool]:
    """A quadratic is fitted in the columns or their logarithms, and spare columns are dropped."""
    count = len(positive)
    fewest_rows = _ROWS_PER_TERM * polynomial.term_count(count, 2)
    if not 1 < count <= _MOST_CORRELATED_COLUMNS or len(columns) < fewest_rows:
        return {}

    def fit(choice: dict[int, bool]) -> tuple[float, float]:
        values = [
            np.log(columns[:, c]) if is_log else columns[:, c] for c, is_log in choice.items()
        ]
        return _quadratic_fit(np.array(values).T, log_prior)

    choice = dict(enumerate(positive.tolist()))
    misfit = fit(choice)[0]
    for column in np.flatnonzero(positive).tolist() * _LOGARITHM_PASSES:
        other = choice | {column: not choice[column]}
        if (other_misfit := fit(other)[0]) < misfit:
            choice, misfit = other, other_misfit
    if misfit > _EXACT:
        return {}
    for order in _dropping_orders(count):
        kept = choice
        for column in order:
            fewer = {c: is_log for c, is_log in kept.items() if c != column}
            if fewer and fit(fewer)[0] < max(_MISFIT_GROWTH * misfit, _MISFIT_FLOOR):
                kept = fewer
        if abs(fit(kept)[1]) < _NORMALISED:
            return kept
    return {}


def _quadratic_fit(points: Array, log_density: Array) -> tuple[float, float]:
    """The relative misfit of a quadratic, and the log of the integral of its exponential.

    For c + b z - z P z / 2, that is c + b P^-1 b / 2 + log det(2 pi P^-1) / 2, plus the logs of the
    scales of z. It is infinite unless P is positive definite.
    """
    dimension, scale = points.shape[1], points.std(axis=0)
    standard = (points - points.mean(axis=0)) / scale
    rows, others = np.triu_indices(dimension)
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
